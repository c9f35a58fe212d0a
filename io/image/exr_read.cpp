#include "io/image/exr.h"

#include <Iex.h>
#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfIO.h>
#include <ImfInputPart.h>
#include <ImfMultiPartInputFile.h>
#include <ImfPartType.h>
#include <ImfRgbaFile.h>
#include <ImfStandardAttributes.h>
#include <ImfVersion.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <map>
#include <strings.h>
#include <vector>

namespace
{

constexpr int ROWS_PER_STEP = 256;        /* the most that a compression packs together */
constexpr int64_t LONGEST_SIDE = 1 << 17; /* of any part; the library allocates by it */
constexpr int NO_THREADS = 0;

struct stopped {
};

struct unsupported {
    std::string cause;
};

class memory_input : public Imf::IStream
{
  public:
    memory_input(const uint8_t *bytes, size_t size) : IStream(""), bytes_(bytes), size_(size)
    {
    }

    bool read(char *to, int count) override
    {
        const uint64_t from = at_;
        skip(count);
        std::copy_n(bytes_ + from, count, to);
        return at_ < size_;
    }

    uint64_t tellg() override
    {
        return at_;
    }

    void seekg(uint64_t at) override
    {
        at_ = at;
    }

    void skip(int count)
    {
        if (count < 0 || at_ > size_ || uint64_t(count) > size_ - at_)
            throw Iex::InputExc("cut short");
        at_ += count;
    }

    template <typename T> T take()
    {
        T value;
        read(reinterpret_cast<char *>(&value), sizeof value);
        return value;
    }

    /* Returns whether the text was not empty. */
    bool skip_text()
    {
        const uint64_t start = at_;
        while (take<char>() != '\0')
            continue;
        return at_ > start + 1;
    }

  private:
    const uint8_t *bytes_;
    uint64_t size_, at_ = 0;
};

kiln_window window_of(const Imath::Box2i &box)
{
    return {box.min.x, box.min.y, int64_t(box.max.x) - box.min.x + 1,
            int64_t(box.max.y) - box.min.y + 1};
}

/* The library allocates whatever size an attribute claims, so those are checked first. */
std::vector<Imf::Header> read_headers(memory_input &in)
{
    in.seekg(4);
    int version = in.take<int>();
    if (Imf::getVersion(version) != Imf::EXR_VERSION || !Imf::supportsFlags(Imf::getFlags(version)))
        throw unsupported{"in a version of the format that this OpenEXR library does not know"};
    std::vector<Imf::Header> headers;
    do {
        const uint64_t start = in.tellg();
        while (in.skip_text()) {
            in.skip_text();
            in.skip(in.take<int>());
        }
        if (in.tellg() == start + 1)
            break;
        in.seekg(start);
        headers.emplace_back().readFrom(in, version);
    } while (Imf::isMultiPart(version));
    return headers;
}

struct layer {
    int part;
    std::string name, title; /* the title has the part's name too */
    std::string channels[3]; /* only the first for luminance */
    bool has_chroma;
};

bool is_any_of(const std::string &text, std::initializer_list<const char *> words)
{
    return std::any_of(words.begin(), words.end(),
                       [&](const char *word) { return strcasecmp(text.c_str(), word) == 0; });
}

std::string after_last_dot(const std::string &text)
{
    return text.substr(text.rfind('.') + 1);
}

/* Adds those of the part's layers that hold colours or luminance. */
void add_layers(const Imf::Header &header, int part, std::vector<layer> &layers)
{
    std::map<std::string, std::vector<std::string>> by_layer;
    for (auto channel = header.channels().begin(); channel != header.channels().end(); ++channel) {
        const std::string name = channel.name();
        const size_t dot = name.rfind('.');
        by_layer[name.substr(0, dot == std::string::npos ? 0 : dot)].push_back(name);
    }
    for (const auto &[name, channels] : by_layer) {
        const auto find = [&all = channels](std::initializer_list<const char *> words) {
            const auto found = std::find_if(all.begin(), all.end(), [&](const std::string &each) {
                return is_any_of(after_last_dot(each), words);
            });
            return found == all.end() ? std::string() : *found;
        };
        const std::string title = name.empty() && header.hasName() ? header.name() : name;
        const std::string red = find({"r", "red"}), green = find({"g", "green"}),
                          blue = find({"b", "blue"});
        const bool is_alone = by_layer.size() == 1 && channels.size() == 1;
        const std::string grey = is_alone ? channels[0] : find({"y"});
        if (!red.empty() && !green.empty() && !blue.empty())
            layers.push_back({part, name, title, {red, green, blue}, false});
        else if (!grey.empty() && (is_alone || find({"x"}).empty())) /* X Y Z is a vector */
            layers.push_back({part, name, title, {grey}, !find({"ry", "by"}).empty()});
    }
}

/* Lower is likelier to be the picture itself, and not one of a renderer's passes. */
int rank_of(const layer &each)
{
    const bool is_named_so = is_any_of(after_last_dot(each.title),
                                       {"", "combined", "beauty", "rgb", "rgba", "color", "image"});
    return (is_named_so ? 0 : 4) + (each.channels[1].empty() ? 2 : 0) + !each.name.empty();
}

layer choose_layer(const std::vector<Imf::Header> &headers)
{
    std::vector<layer> layers;
    bool has_deep = false;
    for (size_t part = 0; part < headers.size(); part++)
        if (headers[part].hasType() && Imf::isDeepData(headers[part].type()))
            has_deep = true;
        else
            add_layers(headers[part], int(part), layers);
    if (layers.empty())
        throw unsupported{has_deep ? "a deep image" : "without R, G and B channels, or Y"};
    std::stable_sort(layers.begin(), layers.end(),
                     [](const layer &a, const layer &b) { return rank_of(a) < rank_of(b); });
    const layer &first = layers[0];
    if (layers.size() > 1 && rank_of(layers[1]) == rank_of(first) && !first.name.empty())
        throw unsupported{"in several layers that could be the sky, such as \"" + first.title +
                          "\" and \"" + layers[1].title + "\""};
    return first;
}

void check_support(const Imf::Header &header, const layer &chosen)
{
    if (header.compression() >= Imf::NUM_COMPRESSION_METHODS)
        throw unsupported{"compressed in a way that this OpenEXR library does not know"};
    if (Imf::hasEnvmap(header) && Imf::envmap(header) == Imf::ENVMAP_CUBE)
        throw unsupported{"a cube map"};
    if (chosen.has_chroma && chosen.part > 0)
        throw unsupported{"luminance and chroma in a later part"};
    for (const std::string &name : chosen.channels) {
        const Imf::Channel *channel = header.channels().findChannel(name);
        if (channel && (channel->xSampling > 1 || channel->ySampling > 1))
            throw unsupported{"subsampled"};
    }
}

kiln_panorama_header describe(const Imf::Header &header)
{
    kiln_panorama_header described = {window_of(header.dataWindow()),
                                      window_of(header.displayWindow()),
                                      {},
                                      {1, 1, 1},
                                      header.lineOrder() == Imf::DECREASING_Y};
    if (Imf::hasChromaticities(header)) {
        const Imf::Chromaticities &given = Imf::chromaticities(header);
        const Imath::V2f points[4] = {given.red, given.green, given.blue, given.white};
        for (int i = 0; i < 8; i++)
            described.primaries[i / 2][i % 2] = points[i / 2][i % 2];
    }
    return described;
}

/* The library unpacks all channels of a block of rows or a row of tiles, in a few buffers. */
double working_bytes(const Imf::Header &header)
{
    double channels = 0, width = double(window_of(header.dataWindow()).width), rows = ROWS_PER_STEP;
    for (auto channel = header.channels().begin(); channel != header.channels().end(); ++channel)
        channels++;
    if (header.hasTileDescription()) {
        width = std::max<double>(width, header.tileDescription().xSize);
        rows = header.tileDescription().ySize;
    }
    return 4 * sizeof(float) * channels * width * rows;
}

void read_channels(memory_input &in, const layer &chosen, kiln_exr_reader &reader, float *pixels)
{
    Imf::MultiPartInputFile file(in, NO_THREADS);
    Imf::InputPart part(file, chosen.part);
    const Imath::Box2i box = part.header().dataWindow();
    const size_t width = window_of(box).width, count = width * window_of(box).height;
    const bool is_grey = chosen.channels[1].empty();
    Imf::FrameBuffer frame;
    for (int i = 0; i < (is_grey ? 1 : 3); i++)
        frame.insert(chosen.channels[i],
                     Imf::Slice::Make(Imf::FLOAT, pixels + i, box, 3 * sizeof(float),
                                      3 * sizeof(float) * width));
    part.setFrameBuffer(frame);
    for (int y = box.min.y; y <= box.max.y; y += ROWS_PER_STEP) {
        part.readPixels(y, std::min(y + ROWS_PER_STEP - 1, box.max.y));
        if (!reader.goes_on(reader.user))
            throw stopped{};
    }
    for (size_t i = 0; is_grey && i < count; i++)
        pixels[3 * i + 2] = pixels[3 * i + 1] = pixels[3 * i];
}

void read_luminance_and_chroma(memory_input &in, const layer &chosen, kiln_exr_reader &reader,
                               float *pixels)
{
    Imf::RgbaInputFile file(in, chosen.name, NO_THREADS);
    const Imath::Box2i box = file.dataWindow();
    std::vector<Imf::Rgba> row(window_of(box).width);
    file.setFrameBuffer(Imf::ComputeBasePointer(row.data(), Imath::V2i(box.min.x, 0), 0), 1, 0);
    for (int y = box.min.y; y <= box.max.y; y++) {
        file.readPixels(y);
        for (const Imf::Rgba &pixel : row)
            for (const float value : {pixel.r, pixel.g, pixel.b})
                *pixels++ = value;
        if (!reader.goes_on(reader.user))
            throw stopped{};
    }
}

void read_file(memory_input &in, kiln_exr_reader &reader)
{
    const std::vector<Imf::Header> headers = read_headers(in);
    const layer chosen = choose_layer(headers);
    const Imf::Header &header = headers[chosen.part];
    check_support(header, chosen);
    const kiln_panorama_header described = describe(header);
    float *pixels = reader.reserve(reader.user, &described, working_bytes(header));
    if (!pixels)
        throw stopped{};
    for (const Imf::Header &each : headers)
        if (window_of(each.dataWindow()).width > LONGEST_SIDE ||
            window_of(each.dataWindow()).height > LONGEST_SIDE)
            throw unsupported{"too large in one of its other parts"};
    in.seekg(0);
    (chosen.has_chroma ? read_luminance_and_chroma : read_channels)(in, chosen, reader, pixels);
}

} // namespace

kiln_exr_status kiln_exr_read(const uint8_t *file, size_t size, kiln_exr_reader *reader)
{
    try {
        memory_input in(file, size);
        read_file(in, *reader);
        return KILN_EXR_DONE;
    } catch (const stopped &) {
        return KILN_EXR_STOPPED;
    } catch (const unsupported &form) {
        std::snprintf(reader->cause, sizeof reader->cause, "%s", form.cause.c_str());
        return KILN_EXR_UNSUPPORTED;
    } catch (const std::bad_alloc &) {
        return KILN_EXR_NO_MEMORY;
    } catch (...) {
        return KILN_EXR_DAMAGED;
    }
}
