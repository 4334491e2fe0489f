/* OpenVDB files, through OpenVDB. */
#include "module.h"

#include <openvdb/io/GridDescriptor.h>
#include <openvdb/io/Stream.h>
#include <openvdb/openvdb.h>

#include <cstdio>
#include <fstream>

namespace {

using namespace openvdb;

constexpr Index64 MOST_JOINED_VOXELS = Index64(1) << 27;

/* The library reads on past the end of a file that it opens itself, so this looks first. */
struct Contents : io::Archive {
    /* False if the file does not say where its grids are. */
    bool check(std::istream &stream, std::streamoff size) {
        auto settings = std::make_shared<io::StreamMetadata>();
        io::setStreamMetadataPtr(stream, settings, false);
        readHeader(stream);
        if (!inputHasGridOffsets())
            return false;
        setFormatVersion(stream);
        setLibraryVersion(stream);
        setDataCompression(stream);
        MetaMap().readMeta(stream);
        for (int32_t count = readGridCount(stream); count > 0; count--) {
            io::GridDescriptor grid;
            grid.read(stream);
            if (grid.getEndPos() > size || grid.getEndPos() < stream.tellg())
                throw std::ios_base::failure("cut short");
            grid.seekToEnd(stream);
        }
        return true;
    }
};

struct File {
    std::unique_ptr<io::File> seekable; /* or null, and `grids` are whole */
    GridPtrVecPtr grids = std::make_shared<GridPtrVec>();
    std::vector<std::string> names, types;
    std::vector<VdbEntry> entries;

    GridBase::Ptr read(size_t index) {
        return seekable ? seekable->readGrid(names[index]) : (*grids)[index];
    }
};

template <typename Work> bool attempt(char *message, Work work) {
    try {
        return work();
    } catch (const std::ios_base::failure &) {
        std::snprintf(message, MODULE_MESSAGE_BYTES, "the file is cut short");
    } catch (const std::bad_alloc &) {
        std::snprintf(message, MODULE_MESSAGE_BYTES, "it is damaged, or too large for the memory");
    } catch (const std::exception &failure) {
        std::snprintf(message, MODULE_MESSAGE_BYTES, "%s", failure.what());
    }
    return false;
}

void list_grids(const char *path, File &file) {
    std::ifstream stream(path, std::ios::binary | std::ios::ate);
    stream.exceptions(std::ios::failbit | std::ios::badbit);
    std::streamoff size = stream.tellg();
    if (Contents().check(stream.seekg(0), size)) {
        file.seekable = std::make_unique<io::File>(path);
        file.seekable->open(false);
        for (auto name = file.seekable->beginName(); name != file.seekable->endName(); ++name) {
            file.names.push_back(*name);
            file.grids->push_back(file.seekable->readGridMetadata(*name));
        }
        return;
    }
    std::ifstream again(path, std::ios::binary);
    again.exceptions(std::ios::failbit | std::ios::badbit);
    file.grids = io::Stream(again, false).getGrids();
    for (const auto &grid : *file.grids)
        file.names.push_back(grid->getName());
}

unsigned count_channels(const GridBase &grid) {
    if (grid.isType<FloatGrid>() || grid.isType<DoubleGrid>())
        return 1;
    return grid.isType<Vec3SGrid>() || grid.isType<Vec3DGrid>() ? 3 : 0;
}

void *open_file(const char *path, const VdbEntry **entries, size_t *count, char *message) {
    std::unique_ptr<File> file;
    bool opened = attempt(message, [&] {
        initialize();
        file = std::make_unique<File>();
        list_grids(path, *file);
        file->types.reserve(file->names.size());
        for (size_t i = 0; i < file->names.size(); i++) {
            const GridBase &grid = *(*file->grids)[i];
            file->types.push_back(grid.valueType());
            file->entries.push_back({file->names[i].c_str(), file->types[i].c_str(),
                                     count_channels(grid), grid.transform().isLinear()});
        }
        *entries = file->entries.data();
        *count = file->entries.size();
        return true;
    });
    return opened ? file.release() : nullptr;
}

void store(double value, float *channels) {
    channels[0] = float(value);
}

template <typename Number> void store(const math::Vec3<Number> &value, float *channels) {
    for (int i = 0; i < 3; i++)
        channels[i] = float(value[i]);
}

void store(const CoordBBox &box, int32_t *first, int32_t *last) {
    for (int i = 0; i < 3; i++) {
        first[i] = box.empty() ? 0 : box.min()[i];
        last[i] = box.empty() ? -1 : box.max()[i];
    }
}

GridFacts facts_of(const GridBase &grid) {
    GridFacts facts = {};
    facts.channels = count_channels(grid);
    facts.level_set = grid.getGridClass() == GRID_LEVEL_SET;
    Mat4d matrix = grid.transform().baseMap()->getAffineMap()->getMat4();
    for (int i = 0; i < 3; i++) {
        for (int axis = 0; axis < 3; axis++)
            facts.axes[axis][i] = matrix[axis][i];
        facts.origin[i] = matrix[3][i];
        if (facts.channels == 3 && grid.getGridClass() == GRID_STAGGERED)
            facts.shifts[i][i] = 0.5;
    }
    return facts;
}

/* Those that say more than the background does. */
template <typename Tree, typename Visit> bool visit_tiles(const Tree &tree, Visit visit) {
    auto tile = tree.cbeginValueAll();
    tile.setMaxDepth(Tree::ValueAllCIter::LEAF_DEPTH - 1);
    for (; tile; ++tile)
        if ((tile.isValueOn() || !math::isExactlyEqual(*tile, tree.background())) &&
            !visit(tile.getBoundingBox(), *tile, tile.isValueOn()))
            return false;
    return true;
}

template <typename Tree> void measure(const Tree &tree, GridFacts &facts) {
    CoordBBox active, stored;
    for (auto leaf = tree.cbeginLeaf(); leaf; ++leaf, facts.leaves++) {
        leaf->evalActiveBoundingBox(active);
        stored.expand(leaf->getNodeBoundingBox());
    }
    visit_tiles(tree, [&](const CoordBBox &box, const auto &, bool on) {
        stored.expand(box);
        if (on)
            active.expand(box);
        return true;
    });
    store(active, facts.first, facts.last);
    store(stored, facts.first_stored, facts.last_stored);
    store(tree.background(), facts.background);
}

template <typename Tree> bool pour(const Tree &tree, GridFacts facts, GridSink *sink) {
    measure(tree, facts);
    if (!sink->begin(sink, &facts))
        return false;
    GridBlock block = {};
    block.side = LEAF_SIDE;
    for (auto leaf = tree.cbeginLeaf(); leaf; ++leaf) {
        leaf->origin().asXYZ(block.corner[0], block.corner[1], block.corner[2]);
        for (Index i = 0; i < LEAF_VOXELS; i++) {
            Index theirs = (i & 7) << 6 | (i & 0x38) | i >> 6;
            store(leaf->getValue(theirs), block.values[i]);
            block.active[i] = leaf->isValueOn(theirs);
        }
        if (!sink->add(sink, &block))
            return false;
    }
    block.is_tile = true;
    return visit_tiles(tree, [&](const CoordBBox &box, const auto &value, bool on) {
        box.min().asXYZ(block.corner[0], block.corner[1], block.corner[2]);
        block.side = box.dim()[0];
        store(value, block.values[0]);
        block.active[0] = on;
        return sink->add(sink, &block);
    });
}

template <typename Grid> bool pour_as(const GridBase &grid, GridSink *sink) {
    return grid.isType<Grid>() &&
           pour(static_cast<const Grid &>(grid).tree(), facts_of(grid), sink);
}

/* Components on the faces of voxels come with transforms that lie half a voxel apart. */
void add_component(const GridBase &part, const GridBase &first, int channel, Vec3STree &joined,
                   GridFacts &facts) {
    if (!part.isType<FloatGrid>() || part.activeVoxelCount() > MOST_JOINED_VOXELS)
        throw std::runtime_error("grids that are joined must be of floats, and have at most "
                                 "134,217,728 voxels each");
    const GridFacts own = facts_of(part);
    Vec3d shift = part.worldToIndex(first.indexToWorld(Vec3d(0)));
    for (int axis = 0; axis < 3; axis++) {
        Vec3d theirs(own.axes[axis]), ours(facts.axes[axis]);
        if (!((theirs - ours).length() <= 1e-6 * ours.length() && std::abs(shift[axis]) <= 1))
            throw std::runtime_error("the components' voxels differ in size or place; merge them "
                                     "into one vector grid");
        facts.shifts[channel][axis] = std::round(shift[axis] * 4096) / 4096;
    }
    tree::ValueAccessor<Vec3STree> target(joined);
    for (auto value = static_cast<const FloatGrid &>(part).cbeginValueOn(); value; ++value) {
        const CoordBBox box = value.getBoundingBox();
        for (const Coord &voxel : box)
            target.modifyValue(voxel, [&](Vec3s &vector) { vector[channel] = *value; });
    }
}

bool join(File &file, const size_t *grids, GridSink *sink) {
    const GridBase &first = *(*file.grids)[grids[0]];
    GridFacts facts = facts_of(first);
    facts.channels = 3;
    /* Made by the library: a tree of our own would have all of its code compiled here. */
    GridBase::Ptr grid = GridBase::createGrid(Vec3SGrid::gridType());
    Vec3STree &joined = static_cast<Vec3SGrid &>(*grid).tree();
    for (int channel = 0; channel < 3; channel++)
        add_component(*file.read(grids[channel]), first, channel, joined, facts);
    return pour(joined, facts, sink);
}

bool read_grids(void *handle, const size_t *grids, size_t count, GridSink *sink, char *message) {
    return attempt(message, [&] {
        File &file = *static_cast<File *>(handle);
        if (count == 3)
            return join(file, grids, sink);
        GridBase::Ptr grid = file.read(grids[0]);
        return pour_as<FloatGrid>(*grid, sink) || pour_as<Vec3SGrid>(*grid, sink) ||
               pour_as<DoubleGrid>(*grid, sink) || pour_as<Vec3DGrid>(*grid, sink);
    });
}

void close_file(void *file) {
    delete static_cast<File *>(file);
}

} // namespace

extern "C" const VdbModule LODESTONE_MODULE = {MODULE_VERSION, open_file, read_grids, close_file};
