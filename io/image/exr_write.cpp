#include "io/image/exr.h"

#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfIO.h>
#include <ImfOutputFile.h>
#include <half.h>

#include <algorithm>
#include <vector>

namespace
{

class callback_output : public Imf::OStream
{
  public:
    explicit callback_output(const kiln_exr_writer &writer) : OStream(""), writer_(writer)
    {
    }

    /* A failure is kept, not thrown: the library writes from its destructors too. */
    void write(const char *bytes, int count) override
    {
        has_failed = has_failed || !writer_.put(writer_.user, at_, bytes, count);
        at_ += count;
    }

    uint64_t tellp() override
    {
        return at_;
    }

    void seekp(uint64_t at) override
    {
        at_ = at;
    }

    bool has_failed = false;

  private:
    const kiln_exr_writer &writer_;
    uint64_t at_ = 0;
};

template <typename T>
void write_file(const float *pixels, int width, int height, Imf::PixelType type,
                callback_output &out)
{
    Imf::Header header(width, height);
    header.compression() = Imf::ZIP_COMPRESSION;
    std::vector<T> row(3 * size_t(width));
    Imf::FrameBuffer frame;
    const char *const names[] = {"R", "G", "B"};
    for (int i = 0; i < 3; i++) {
        header.channels().insert(names[i], Imf::Channel(type));
        frame.insert(names[i],
                     Imf::Slice(type, reinterpret_cast<char *>(&row[i]), 3 * sizeof(T), 0));
    }
    Imf::OutputFile file(out, header, 0 /* threads */);
    file.setFrameBuffer(frame);
    for (int y = 0; y < height && !out.has_failed; y++) {
        std::copy_n(pixels + y * row.size(), row.size(), row.begin());
        file.writePixels(1);
    }
}

/* Halves lose precision below 2^-14, so under this peak they would span fewer than ten stops. */
constexpr float least_peak = 1.0f / 16;

bool halves_serve(const float *begin, const float *end, kiln_exr_precision precision)
{
    if (precision != KILN_EXR_ROUNDED_HALVES)
        return precision == KILN_EXR_EXACT_HALVES &&
               std::all_of(begin, end, [](float value) { return float(half(value)) == value; });
    const float peak = *std::max_element(begin, end);
    return peak >= least_peak && peak <= float(HALF_MAX);
}

} // namespace

kiln_exr_status kiln_exr_write(const float *pixels, int width, int height,
                               const kiln_exr_writer *writer)
{
    try {
        callback_output out(*writer);
        if (halves_serve(pixels, pixels + 3 * size_t(width) * size_t(height), writer->precision))
            write_file<half>(pixels, width, height, Imf::HALF, out);
        else
            write_file<float>(pixels, width, height, Imf::FLOAT, out);
        return out.has_failed ? KILN_EXR_STOPPED : KILN_EXR_DONE;
    } catch (...) {
        return KILN_EXR_NO_MEMORY;
    }
}
