#include "scene/nbody.h"

#include "scene/forces/force.h"

#include <float.h>
#include <math.h>

enum {
    CONSTANT,
    SOFTENING,
    ACCURACY
};

enum {
    METHOD
};

enum {
    AUTO,
    DIRECT,
    TREE
};

/* Up to here `auto` sums directly. It decides bits, so it never changes. */
static const double MOST_DIRECT_BODIES = 16384;

static const char *const METHODS[] = {[AUTO] = "auto", [DIRECT] = "direct", [TREE] = "tree", NULL};

const Limit NBODY_ACCURACIES = {1e-6, 0.1};

static const Key KEY_TABLE[] = {
    {"G", &KIND_SCALAR, "The gravitational constant; negative repels.", VALUE_AT(CONSTANT),
     .flags = KEY_ANIMATED, .initial = {1}},
    {"softening", &KIND_SCALAR, "A length that tames the pull between close particles.",
     VALUE_AT(SOFTENING), .flags = KEY_ANIMATED, .initial = {0.01}, .limit = &NOT_NEGATIVE},
    {"method", &KIND_CHOICE, "direct sums every pair, and tree is quicker for many particles.",
     AT(Force, integers[METHOD]), .choices = METHODS},
    {"accuracy", &KIND_SCALAR, "The most that the median relative error of a tree's force may be.",
     VALUE_AT(ACCURACY), .initial = {0.001}, .limit = &NBODY_ACCURACIES},
};

static void pack(const Scene *scene, const Force *force, const Moment *moment, uint32_t *words) {
    (void)scene;
    double softening = value_scalar(&force->values[SOFTENING], moment);
    const double law[] = {value_scalar(&force->values[CONSTANT], moment), -1.5,
                          softening * softening};
    pack_vec3(words, law);
    words[3] = pack_low_part(law[0]);
}

const ForceDescriptor FORCE_NBODY = {
    .variant = {"nbody", "gravity between the particles", KEYS(KEY_TABLE)},
    .effect = FORCE_ATTRACTS,
    .vectors = 1,
    .pack = pack,
};

static double count_bodies(const Scene *scene) {
    double bodies = 0;
    for (size_t i = 0; i < scene->source_count; i++) {
        const Source *each = &scene->sources[i];
        double life =
            value_greatest(&each->life) < FLT_MAX ? value_greatest(&each->life) : INFINITY;
        if (!each->passive && source_spawns(each))
            return INFINITY;
        if (!each->passive)
            bodies += each->rate > 0 ? each->rate * fmin(life, each->until - each->from)
                                     : (double)each->count;
    }
    return bodies;
}

bool nbody_find(const Scene *scene, Nbody *nbody) {
    for (size_t i = 0; i < scene->force_count; i++) {
        const Force *force = &scene->forces[i];
        if (force_descriptor(force) != &FORCE_NBODY)
            continue;
        *nbody = (Nbody){i, &force->values[CONSTANT], &force->values[SOFTENING],
                         force->values[ACCURACY].numbers[0], count_bodies(scene)};
        nbody->tree = force->integers[METHOD] == TREE ||
                      (force->integers[METHOD] == AUTO && nbody->bodies > MOST_DIRECT_BODIES);
        return true;
    }
    return false;
}

static void check_source(Reader *reader, const Node *node, const Source *source,
                         const Nbody *nbody) {
    const Scene *scene = &reader->store->scene;
    Node orbit = node_member(node, "circular_orbit"), virial = node_member(node, "virial");
    if (!value_is_zero(&source->circular_orbit) && scene->field.kind != FIELD_BUILT_IN && !nbody)
        reader_mistake(
            reader, &orbit,
            "needs the built-in field or an nbody force; use spin or velocities instead");
    if (source->virial && !nbody)
        reader_mistake(reader, &virial, "needs {\"type\": \"nbody\"} among the forces");
    else if (source->virial && !value_is_animated(nbody->constant) &&
             nbody->constant->numbers[0] < 0)
        reader_mistake(reader, &virial, "needs a G that is not negative");
}

void nbody_check(Reader *reader, const Node *root) {
    const Scene *scene = &reader->store->scene;
    Node forces = node_member(root, "forces"), particles = node_member(root, "particles");
    Nbody nbody;
    bool found = nbody_find(scene, &nbody);
    Node force = node_first(&forces), source = node_first(&particles);
    for (size_t i = 0; i < scene->force_count && force.json; i++, force = node_next(&force))
        if (found && i > nbody.force && force_descriptor(&scene->forces[i]) == &FORCE_NBODY)
            reader_mistake(reader, &force,
                           "is a second nbody force, and a scene may have only one");
    for (size_t i = 0; i < scene->source_count && source.json; i++, source = node_next(&source))
        check_source(reader, &source, &scene->sources[i], found ? &nbody : NULL);
}
