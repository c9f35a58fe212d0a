#include "tests/support/exr_file.h"

#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfInputFile.h>
#include <ImfMultiPartOutputFile.h>
#include <ImfOutputPart.h>
#include <ImfPartType.h>
#include <ImfRgbaFile.h>
#include <ImfStandardAttributes.h>
#include <ImfTiledOutputPart.h>

#include <cstdlib>
#include <sstream>
#include <vector>

static void save_chroma(const char *path, const float *rgb, int width, int height)
{
    std::vector<Imf::Rgba> pixels;
    for (const float *at = rgb; at < rgb + 3 * width * height; at += 3)
        pixels.emplace_back(at[0], at[1], at[2]);
    Imf::RgbaOutputFile file(path, width, height, Imf::WRITE_YC);
    file.setFrameBuffer(pixels.data(), 1, width);
    file.writePixels(height);
}

static Imf::Header header_of(int width, int height, const exr_form *form)
{
    const auto box = [](int left, int top, int across, int down) {
        return Imath::Box2i({left, top}, {left + across - 1, top + down - 1});
    };
    const Imath::Box2i data = box(form->left, form->top, width, height);
    const int *shown = form->display;
    Imf::Header header(shown[2] ? box(shown[0], shown[1], shown[2], shown[3]) : data, data);
    header.compression() = Imf::Compression(form->compression);
    header.lineOrder() = form->decreasing_y ? Imf::DECREASING_Y : Imf::INCREASING_Y;
    header.setType(form->tiled ? Imf::TILEDIMAGE : Imf::SCANLINEIMAGE);
    if (form->tiled)
        header.setTileDescription(Imf::TileDescription(24, 8));
    const auto *xy = form->primaries;
    if (xy[3][1] > 0)
        Imf::addChromaticities(header, {{xy[0][0], xy[0][1]},
                                        {xy[1][0], xy[1][1]},
                                        {xy[2][0], xy[2][1]},
                                        {xy[3][0], xy[3][1]}});
    if (form->cube)
        Imf::addEnvmap(header, Imf::ENVMAP_CUBE);
    if (form->owner)
        Imf::addOwner(header, form->owner);
    return header;
}

void exr_save(const char *path, const float *rgb, int width, int height, const exr_form *form)
{
    if (form->chroma)
        return save_chroma(path, rgb, width, height);
    const std::vector<half> halves(rgb, rgb + 3 * width * height);
    const Imf::PixelType type = form->halves ? Imf::HALF : Imf::FLOAT;
    const size_t step = 3 * (form->halves ? sizeof(half) : sizeof(float));
    std::vector<Imf::Header> headers(1 + form->second_part, header_of(width, height, form));
    std::vector<Imf::FrameBuffer> frames(headers.size());
    for (size_t part = 0; part < headers.size(); part++) {
        const bool is_depth = part + 1 < headers.size();
        headers[part].setName(is_depth ? "depth" : "sky");
        std::istringstream names(is_depth ? "Z" : form->channels ? form->channels : "R G B");
        std::string name;
        for (int i = 0; names >> name; i = (i + 1) % 3) {
            const void *first = form->halves ? static_cast<const void *>(&halves[i]) : rgb + i;
            headers[part].channels().insert(name, Imf::Channel(type));
            frames[part].insert(name, Imf::Slice::Make(type, first, headers[part].dataWindow(),
                                                       step, step * width));
        }
    }
    Imf::MultiPartOutputFile file(path, headers.data(), int(headers.size()));
    for (int part = 0; part < file.parts(); part++)
        if (form->tiled) {
            Imf::TiledOutputPart tiles(file, part);
            tiles.setFrameBuffer(frames[part]);
            tiles.writeTiles(0, tiles.numXTiles() - 1, 0, tiles.numYTiles() - 1);
        } else {
            Imf::OutputPart rows(file, part);
            rows.setFrameBuffer(frames[part]);
            rows.writePixels(height);
        }
}

float *exr_load(const char *path, int *width, int *height)
{
    Imf::InputFile file(path);
    const Imath::Box2i box = file.header().dataWindow();
    *width = box.size().x + 1;
    *height = box.size().y + 1;
    const size_t step = 3 * sizeof(float);
    auto *rgb = static_cast<float *>(std::malloc(step * *width * *height));
    Imf::FrameBuffer frame;
    for (int i = 0; i < 3; i++)
        frame.insert(std::string(1, "RGB"[i]),
                     Imf::Slice::Make(Imf::FLOAT, rgb + i, box, step, step * *width));
    file.setFrameBuffer(frame);
    file.readPixels(box.min.y, box.max.y);
    return rgb;
}
