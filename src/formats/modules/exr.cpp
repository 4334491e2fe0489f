/* EXR images, through OpenEXR. The image is the display window. */
#include "module.h"

#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfInputFile.h>
#include <ImfStdIO.h>

#include <algorithm>
#include <cstdio>
#include <stdexcept>
#include <vector>

namespace {

constexpr int64_t MOST_DATA_WIDTH = 1 << 20;

/* The channel that red, green and blue each come from. */
std::vector<std::string> choose_channels(const Imf::ChannelList &channels) {
    if (channels.findChannel("R") || channels.findChannel("G") || channels.findChannel("B"))
        return {"R", "G", "B"};
    if (channels.findChannel("Y") && !channels.findChannel("RY"))
        return {"Y"};
    std::string names;
    for (auto channel = channels.begin(); channel != channels.end(); ++channel)
        names += std::string(names.empty() ? "" : ", ") + channel.name();
    throw std::runtime_error("save it as plain RGB or RGBA; its channels are " + names);
}

bool read_image(Imf::InputFile &file, ImageSink *sink) {
    const Imath::Box2i shown = file.header().displayWindow(), data = file.header().dataWindow();
    const std::vector<std::string> names = choose_channels(file.header().channels());
    const ImageFacts facts = {int64_t(shown.max.x) - shown.min.x + 1,
                              int64_t(shown.max.y) - shown.min.y + 1, sizeof(float),
                              file.header().channels().findChannel("A") != nullptr, true};
    const int64_t data_width = int64_t(data.max.x) - data.min.x + 1;
    if (data_width > MOST_DATA_WIDTH)
        throw std::runtime_error("its data window is too wide");
    auto *image = static_cast<float *>(sink->begin(sink, &facts));
    if (!image)
        return false;
    std::vector<float> row(4 * data_width);
    Imf::FrameBuffer buffer;
    auto take = [&](const std::string &name, size_t channel, double otherwise) {
        auto base = uintptr_t(&row[channel]) - uintptr_t(int64_t(data.min.x) * 16);
        buffer.insert(name, Imf::Slice(Imf::FLOAT, (char *)base, 16, 0, 1, 1, otherwise));
    };
    for (size_t i = 0; i < names.size(); i++)
        take(names[i], i, 0);
    take("A", 3, 1);
    file.setFrameBuffer(buffer);
    for (int y = std::max(shown.min.y, data.min.y); y <= std::min(shown.max.y, data.max.y); y++) {
        file.readPixels(y);
        for (int x = std::max(shown.min.x, data.min.x); x <= std::min(shown.max.x, data.max.x); x++)
            for (int i = 0; i < 4; i++)
                image[4 * ((y - shown.min.y) * facts.width + (x - shown.min.x)) + i] =
                    row[4 * (x - data.min.x) + (i < 3 && names.size() == 1 ? 0 : i)];
    }
    return true;
}

bool decode(const char *bytes, size_t size, ImageSink *sink, char *message) {
    try {
        Imf::StdISStream stream;
        stream.str(std::string(bytes, size));
        Imf::InputFile file(stream, 0);
        return read_image(file, sink);
    } catch (const std::exception &failure) {
        std::snprintf(message, MODULE_MESSAGE_BYTES, "%s", failure.what());
        return false;
    }
}

} // namespace

extern "C" const ImageModule LODESTONE_MODULE = {MODULE_VERSION, decode};
