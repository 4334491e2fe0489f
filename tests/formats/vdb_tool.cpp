/* Writes and samples OpenVDB files with nothing but OpenVDB, for tests/e2e/voxel_files.py. It reads
 * commands from its input. A value is three numbers, of which a scalar grid takes the first.
 *
 *     grid NAME TYPE CLASS HALF BACKGROUND MATRIX   the matrix is 4 by 3, with the origin last
 *     frustum
 *     fill FIRST LAST VALUE ACTIVE
 *     voxels FILE                                   rows of six floats: an index and a value
 *     write FILE, or stream FILE
 *     sample FILE GRID POINTS RESULTS               doubles in, and three for each point out */
#include <openvdb/io/Stream.h>
#include <openvdb/openvdb.h>
#include <openvdb/tools/Interpolation.h>

#include <fstream>
#include <iostream>

using namespace openvdb;

namespace {

template <typename T> T take() {
    T value;
    std::cin >> value;
    return value;
}

template <typename Vector> Vector take_three() {
    Vector vector;
    std::cin >> vector[0] >> vector[1] >> vector[2];
    return vector;
}

GridBase::Ptr begin_grid() {
    auto name = take<std::string>(), type = take<std::string>(), kind = take<std::string>();
    bool half = take<bool>();
    auto background = take_three<Vec3s>();
    GridBase::Ptr grid = Vec3SGrid::create(background);
    if (type != "vec3s")
        grid = type == "float" ? FloatGrid::create(background[0]) : GridBase::createGrid(type);
    Mat4d matrix = Mat4d::identity();
    for (int row = 0; row < 4; row++)
        std::cin >> matrix[row][0] >> matrix[row][1] >> matrix[row][2];
    grid->setName(name);
    grid->setGridClass(kind == "staggered"   ? GRID_STAGGERED
                       : kind == "level_set" ? GRID_LEVEL_SET
                                             : GRID_UNKNOWN);
    grid->setSaveFloatAsHalf(half);
    grid->setTransform(math::Transform::createLinearTransform(matrix));
    return grid;
}

void fill(GridBase::Ptr grid, const CoordBBox &box, Vec3s value, bool active) {
    if (auto scalars = gridPtrCast<FloatGrid>(grid))
        scalars->fill(box, value[0], active);
    else
        gridPtrCast<Vec3SGrid>(grid)->fill(box, value, active);
}

void set_voxels(GridBase::Ptr grid) {
    std::ifstream file(take<std::string>(), std::ios::binary);
    auto scalars = gridPtrCast<FloatGrid>(grid);
    auto vectors = gridPtrCast<Vec3SGrid>(grid);
    for (float row[6]; file.read(reinterpret_cast<char *>(row), sizeof row);) {
        Coord voxel{Int32(row[0]), Int32(row[1]), Int32(row[2])};
        if (scalars)
            scalars->tree().setValue(voxel, row[3]);
        else
            vectors->tree().setValue(voxel, Vec3s(row + 3));
    }
}

void sample() {
    io::File file(take<std::string>());
    file.open(false);
    GridBase::Ptr grid = file.readGrid(take<std::string>());
    std::ifstream points(take<std::string>(), std::ios::binary);
    std::ofstream results(take<std::string>(), std::ios::binary);
    for (Vec3d point; points.read(reinterpret_cast<char *>(&point), sizeof point);) {
        Vec3d index = grid->worldToIndex(point), value(0);
        if (auto scalars = gridPtrCast<FloatGrid>(grid))
            value[0] = tools::BoxSampler::sample(scalars->tree(), index);
        else if (grid->getGridClass() == GRID_STAGGERED)
            value = tools::StaggeredBoxSampler::sample(gridPtrCast<Vec3SGrid>(grid)->tree(), index);
        else
            value = tools::BoxSampler::sample(gridPtrCast<Vec3SGrid>(grid)->tree(), index);
        results.write(reinterpret_cast<char *>(&value), sizeof value);
    }
}

} // namespace

int main() {
    initialize();
    GridPtrVec grids;
    for (std::string command; std::cin >> command;) {
        if (command == "grid") {
            grids.push_back(begin_grid());
        } else if (command == "frustum") {
            grids.back()->setTransform(
                math::Transform::createFrustumTransform(BBoxd(Vec3d(0), Vec3d(9)), 0.5, 2, 1));
        } else if (command == "fill") {
            auto first = take_three<Coord>(), last = take_three<Coord>();
            auto value = take_three<Vec3s>();
            fill(grids.back(), CoordBBox(first, last), value, take<bool>());
        } else if (command == "voxels") {
            set_voxels(grids.back());
        } else if (command == "write") {
            io::File(take<std::string>()).write(grids);
        } else if (command == "stream") {
            std::ofstream file(take<std::string>(), std::ios::binary);
            io::Stream(file).write(grids);
        } else if (command == "sample") {
            sample();
        } else {
            return 2;
        }
    }
}
