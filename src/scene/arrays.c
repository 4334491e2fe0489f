/* Array attributes, which the rest of Lodestone sees as one custom attribute for each element. */
#include "scene/sections.h"

#include <stdio.h>
#include <string.h>

/* No separator stands before the index: readers of files take "w_0" and "w_1" for a vector. */
static void name_element(Reader *reader, const Node *member, CustomAttribute *element,
                         size_t index) {
    char *name = element->attribute.name;
    if (snprintf(name, FRAME_NAME_CAPACITY, "%s%zu", member->key, index) >= FRAME_NAME_CAPACITY &&
        index + 1 == element->size)
        reader_mistake(reader, member,
                       "with an element's index, a name takes at most %d characters",
                       FRAME_NAME_CAPACITY - 1);
}

static void refuse_shared_names(Reader *reader, const Node *member, const CustomAttribute *added,
                                const CustomAttribute *attributes) {
    for (size_t i = 0; i < scene_attribute_elements(added); i++) {
        for (const CustomAttribute *other = attributes; other < added; other++) {
            if (strcmp(other->attribute.name, added[i].attribute.name) != 0)
                continue;
            reader_mistake(reader, member,
                           "this and \"%s\" would both be \"%s\" in frames, where an array's "
                           "elements are named by their indices; rename one",
                           scene_attribute_name(other), other->attribute.name);
            return;
        }
    }
}

void arrays_expand(Reader *reader, const Node *member, CustomAttribute *declared,
                   const CustomAttribute *attributes) {
    if (declared->size)
        declared->array = reader_copy(reader, member->key);
    for (size_t i = 1; i < declared->size; i++)
        declared[i] = *declared;
    for (size_t i = 0; i < declared->size; i++)
        name_element(reader, member, &declared[i], i);
    refuse_shared_names(reader, member, declared, attributes);
}

/* Is it a value for each element of an array? For vectors, a list of numbers is one for them all.
 */
static bool lists_elements(const Node *value, const CustomAttribute *custom) {
    if (!custom->size || json_type(value->json) != JSON_ARRAY)
        return false;
    FOR_EACH_NODE (item, value)
        if (json_type(item.json) != JSON_NUMBER)
            return true;
    return ATTRIBUTE_TYPES[custom->attribute.type].components == 1;
}

size_t arrays_find_values(Reader *reader, const Node *value, const CustomAttribute *custom,
                          Node elements[SCENE_MAX_ATTRIBUTES]) {
    elements[0] = *value;
    if (!lists_elements(value, custom))
        return 1;
    if (node_count(value) != custom->size) {
        reader_mistake(reader, value,
                       "has %zu entries, but the array's size is %u; give one value for all its "
                       "elements, or one for each",
                       node_count(value), custom->size);
        return 0;
    }
    size_t count = 0;
    FOR_EACH_NODE (item, value)
        elements[count++] = item;
    return count;
}
