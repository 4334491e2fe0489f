#include "program/box_tree.h"

#include "base/memory.h"
#include "base/tuning.h"
#include "scene/pack.h"
#include "shaders/props/prop_layout.h"

#include <float.h>
#include <math.h>

enum {
    CHILDREN = 4,
    LEAST_LEAF_LIMIT = CHILDREN - 1, /* so that a node always has triangles for all its children */
    MOST_LEAF_LIMIT = 7,
    BINS = 12,
    LAST_CELL = (1 << LS_BOX_BITS) - 1,
};

typedef struct Box {
    float low[3], high[3];
} Box;

static const Box EMPTY = {{FLT_MAX, FLT_MAX, FLT_MAX}, {-FLT_MAX, -FLT_MAX, -FLT_MAX}};

static void include(Box *box, const float *low, const float *high) {
    for (int axis = 0; axis < 3; axis++) {
        box->low[axis] = low[axis] < box->low[axis] ? low[axis] : box->low[axis];
        box->high[axis] = high[axis] > box->high[axis] ? high[axis] : box->high[axis];
    }
}

static void include_triangle(Box *box, const Triangles *triangles, size_t number) {
    for (size_t i = 0; i < 3; i++) {
        const float *vertex = triangles->vertices + 4 * (size_t)triangles->corners[3 * number + i];
        include(box, vertex, vertex);
    }
}

static double extent(const Box *box, int axis) {
    return (double)box->high[axis] - box->low[axis];
}

static double half_area(const Box *box) {
    return extent(box, 0) * (extent(box, 1) + extent(box, 2)) + extent(box, 1) * extent(box, 2);
}

typedef struct Item {
    Box box;
    uint32_t number;
} Item;

static float middle_of(const Item *item, int axis) {
    return item->box.low[axis] / 2 + item->box.high[axis] / 2;
}

/* Equal parts of the axis along which the items' middles are spread most. */
typedef struct Bins {
    int axis;
    double start, density;
} Bins;

static Bins choose_bins(const Item *items, size_t count) {
    Box middles = EMPTY;
    for (const Item *item = items; item < items + count; item++) {
        const float middle[] = {middle_of(item, 0), middle_of(item, 1), middle_of(item, 2)};
        include(&middles, middle, middle);
    }
    int axis = extent(&middles, 1) > extent(&middles, 0) ? 1 : 0;
    axis = extent(&middles, 2) > extent(&middles, axis) ? 2 : axis;
    double width = extent(&middles, axis);
    return (Bins){axis, middles.low[axis], width > 0 ? (BINS - 0.001) / width : 0};
}

static int bin_of(const Bins *bins, const Item *item) {
    return (int)((middle_of(item, bins->axis) - bins->start) * bins->density);
}

/* The first bin of the second part, where parting costs least. */
static int choose_cut(const Bins *bins, const Item *items, size_t count) {
    Box boxes[BINS], box = EMPTY;
    size_t counts[BINS] = {0}, held = 0;
    for (int bin = 0; bin < BINS; bin++)
        boxes[bin] = EMPTY;
    for (const Item *item = items; item < items + count; item++) {
        int bin = bin_of(bins, item);
        include(&boxes[bin], item->box.low, item->box.high);
        counts[bin]++;
    }
    double costs[BINS];
    for (int bin = BINS - 1; bin > 0; bin--) {
        include(&box, boxes[bin].low, boxes[bin].high);
        costs[bin] = half_area(&box) * (double)(held += counts[bin]);
    }
    box = EMPTY;
    held = 0;
    int best = 1;
    for (int bin = 1; bin < BINS; bin++) {
        include(&box, boxes[bin - 1].low, boxes[bin - 1].high);
        costs[bin] += half_area(&box) * (double)(held += counts[bin - 1]);
        best = costs[bin] < costs[best] ? bin : best;
    }
    return best;
}

/* Sorts the items into two parts, each of `least` to `most`, and returns the size of the first. */
static size_t split(Item *items, size_t count, size_t least, uint64_t most) {
    Bins bins = choose_bins(items, count);
    if (bins.density == 0)
        return count / 2;
    int cut = choose_cut(&bins, items, count);
    size_t first = 0;
    for (size_t i = 0; i < count; i++) {
        Item item = items[i];
        if (bin_of(&bins, &item) < cut) {
            items[i] = items[first];
            items[first++] = item;
        }
    }
    most = size_min(most, count - least);
    return size_max(size_min(first, most), count - most);
}

typedef struct Builder {
    Item *items;
    BoxTree *tree;
    size_t leaf_limit;
} Builder;

/* Adds four siblings, with at most `levels` more below them, and returns the link to them. */
static uint32_t add_nodes(Builder *builder, size_t first, size_t count, int levels) {
    size_t siblings = builder->tree->node_count, ends[CHILDREN] = {count, count, count, count};
    builder->tree->node_count += CHILDREN;
    if (count > builder->leaf_limit) {
        uint64_t room = (uint64_t)builder->leaf_limit << 2 * levels;
        Item *items = builder->items + first;
        ends[1] = split(items, count, 2, 2 * room);
        ends[0] = split(items, ends[1], 1, room);
        ends[2] = ends[1] + split(items + ends[1], count - ends[1], 1, room);
    }
    for (size_t child = 0, start = 0; child < CHILDREN; start = ends[child++]) {
        size_t held = ends[child] - start;
        builder->tree->links[siblings + child] =
            held > builder->leaf_limit
                ? add_nodes(builder, first + start, held, levels - 1)
                : LS_LINK_LEAF | (uint32_t)(held << LS_LINK_COUNT | (first + start));
    }
    return LS_NODES_ROOT + (uint32_t)siblings;
}

uint64_t box_tree_most_nodes(uint64_t triangles) {
    return CHILDREN * size_max(triangles / (CHILDREN - 1), 1);
}

Status box_tree_build(const Triangles *triangles, BoxTree *tree, Error *error) {
    box_tree_free(tree);
    uint64_t limit = size_max(tuning_get("leaf_triangles", 0), LEAST_LEAF_LIMIT);
    Builder builder = {memory_allocate(triangles->count, sizeof(Item)), tree,
                       size_min(limit, MOST_LEAF_LIMIT)};
    tree->order = memory_allocate(triangles->count, sizeof(uint32_t));
    tree->links = memory_allocate(box_tree_most_nodes(triangles->count), sizeof(uint32_t));
    bool allocated = builder.items && tree->order && tree->links;
    for (size_t i = 0; allocated && i < triangles->count; i++) {
        builder.items[i] = (Item){EMPTY, (uint32_t)i};
        include_triangle(&builder.items[i].box, triangles, i);
    }
    if (allocated)
        add_nodes(&builder, 0, triangles->count, LS_BOX_LEVELS - 1);
    for (size_t i = 0; allocated && i < triangles->count; i++)
        tree->order[i] = builder.items[i].number;
    memory_free(builder.items);
    return allocated ? STATUS_OK : error_memory(error);
}

void box_tree_free(BoxTree *tree) {
    memory_free(tree->order);
    memory_free(tree->links);
    *tree = (BoxTree){0};
}

typedef struct Fitter {
    const BoxTree *tree;
    const Triangles *triangles;
    uint32_t first_face;
    uint32_t *words;
    double corner[3], cell;
} Fitter;

/* Rounded outwards. An empty box is given the grid's corner. */
static void pack_box(const Fitter *fitter, const Box *box, uint32_t *words) {
    for (int axis = 0; axis < 3; axis++) {
        double low = (box->low[axis] - fitter->corner[axis]) / fitter->cell;
        double high = (box->high[axis] - fitter->corner[axis]) / fitter->cell;
        uint32_t first = low <= high ? (uint32_t)low : 0,
                 last = low <= high ? (uint32_t)high + 1 : 0;
        uint32_t middle = (first + last) / 2;
        words[axis] = middle | (last - middle) << LS_BOX_BITS;
    }
}

static Box fit(const Fitter *fitter, uint32_t link) {
    Box box = EMPTY;
    uint32_t place = link & LS_LINK_PLACE;
    if (link & LS_LINK_LEAF) {
        for (uint32_t i = 0; i < (link & ~LS_LINK_LEAF) >> LS_LINK_COUNT; i++)
            include_triangle(&box, fitter->triangles, fitter->tree->order[place + i]);
        return box;
    }
    for (size_t node = place; node < place + CHILDREN; node++) {
        uint32_t below = fitter->tree->links[node - LS_NODES_ROOT];
        Box child = fit(fitter, below);
        pack_box(fitter, &child, fitter->words + 4 * node);
        fitter->words[4 * node + 3] = below + (below & LS_LINK_LEAF ? fitter->first_face : 0);
        include(&box, child.low, child.high);
    }
    return box;
}

void box_tree_fit(const BoxTree *tree, const Triangles *triangles, uint32_t first_face,
                  uint32_t *words) {
    Box all = triangles->count > 0 ? EMPTY : (Box){{0}, {0}};
    for (size_t i = 0; i < triangles->count; i++)
        include_triangle(&all, triangles, i);
    double width = fmax(fmax(extent(&all, 0), extent(&all, 1)), fmax(extent(&all, 2), 1e-20));
    Fitter fitter = {tree,
                     triangles,
                     first_face,
                     words,
                     {all.low[0], all.low[1], all.low[2]},
                     (float)(width / (LAST_CELL - 1))};
    pack_vec4(words + 4 * LS_NODES_GRID, fitter.corner, fitter.cell);
    pack_vec4(words + 4 * LS_NODES_INVERSE, (const double[]){1 / fitter.cell, 0, 0}, 0);
    fit(&fitter, LS_NODES_ROOT);
}
