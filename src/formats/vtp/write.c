/* Writes VTK's XML PolyData, and the ParaView collection that lists the frames. */
#include "formats/vtp/vtp.h"

#include "base/memory.h"
#include "base/xml.h"
#include "formats/descriptors.h"
#include "formats/output.h"

#include <inttypes.h>

#define XML_DECLARATION "<?xml version=\"1.0\"?>\n"

enum {
    INDEX_PIECE_ROWS = 64 * 1024
};

const char *vtp_type_name(AttributeType type) {
    if (type == ATTRIBUTE_DVEC3)
        return "Float64";
    return type == ATTRIBUTE_INT ? "Int32" : type == ATTRIBUTE_UINT ? "UInt32" : "Float32";
}

static uint64_t array_bytes(const FrameInfo *info, size_t attribute) {
    return info->count * attribute_row_bytes(info->attributes[attribute].type);
}

static void append_array(Text *text, const Attribute *attribute, uint64_t offset) {
    text_printf(text,
                "        <DataArray type=\"%s\" Name=\"%s\" NumberOfComponents=\"%u\" "
                "format=\"appended\" offset=\"%" PRIu64 "\"",
                vtp_type_name(attribute->type), attribute->name,
                ATTRIBUTE_TYPES[attribute->type].components, offset);
    if (attribute->role)
        text_printf(text, VTP_ROLE "%s\"", attribute_type_name(attribute));
    text_append(text, "/>\n");
}

/* VTK has one set of normals: N if that is one, or else the first. */
static void append_normals(Text *text, const FrameInfo *info) {
    const char *chosen = NULL;
    for (const Attribute *at = info->attributes; at < info->attributes + info->attribute_count;
         at++)
        if (at->role == ROLE_NORMAL && (!chosen || strcmp(at->name, "N") == 0))
            chosen = at->name;
    if (chosen)
        text_printf(text, " Normals=\"%s\"", chosen);
}

/* The arrays are appended in the frame's order, each after its size, and then the cell's two. */
static void append_piece(Text *text, const FrameInfo *info) {
    size_t position = (size_t)frame_find(info, "P");
    uint64_t offset = 0, position_offset = 0;
    text_printf(text, "    <Piece NumberOfPoints=\"%" PRIu64 "\" NumberOfVerts=\"%d\">\n",
                info->count, info->count > 0);
    text_printf(text, "      <PointData%s", frame_find(info, "v") >= 0 ? " Vectors=\"v\"" : "");
    append_normals(text, info);
    text_append(text, ">\n");
    for (size_t i = 0; i < info->attribute_count; i++) {
        if (i == position)
            position_offset = offset;
        else
            append_array(text, &info->attributes[i], offset);
        offset += sizeof(uint64_t) + array_bytes(info, i);
    }
    text_append(text, "      </PointData>\n      <Points>\n");
    append_array(text, &info->attributes[position], position_offset);
    text_append(text, "      </Points>\n      <Verts>\n");
    append_array(text, &(Attribute){"connectivity", ATTRIBUTE_INT, ROLE_NONE}, offset);
    append_array(text, &(Attribute){"offsets", ATTRIBUTE_INT, ROLE_NONE},
                 offset + sizeof(uint64_t) + info->count * sizeof(int32_t));
    text_append(text, "      </Verts>\n    </Piece>\n");
}

static void append_header(Text *text, const FrameInfo *info) {
    text_append(text, XML_DECLARATION
                "<VTKFile type=\"PolyData\" version=\"1.0\" byte_order=\"LittleEndian\" "
                "header_type=\"UInt64\">\n"
                "  <PolyData>\n"
                "    <FieldData>\n"
                "      <DataArray type=\"Float64\" Name=\"TimeValue\" NumberOfTuples=\"1\" "
                "format=\"ascii\">");
    append_decimal(text, info->time);
    text_append(text, "</DataArray>\n    </FieldData>\n");
    append_piece(text, info);
    text_append(text, "  </PolyData>\n  <AppendedData encoding=\"raw\">\n   _");
}

static Status write_indices(uint32_t count, uint32_t *piece, Draft *draft, Error *error) {
    for (uint32_t first = 0; first < count; first += INDEX_PIECE_ROWS) {
        uint32_t rows = (uint32_t)size_min(INDEX_PIECE_ROWS, count - first);
        for (uint32_t i = 0; i < rows; i++)
            piece[i] = first + i;
        TRY(draft_write(draft, piece, rows * sizeof *piece, error));
    }
    return STATUS_OK;
}

/* VTK draws only points that are in a cell, so one cell holds them all. */
static Status write_cell(uint32_t count, Draft *draft, Error *error) {
    uint64_t size = count * sizeof count;
    TRY(draft_write(draft, &size, sizeof size, error));
    uint32_t *piece = memory_resize(NULL, size_min(count, INDEX_PIECE_ROWS), sizeof *piece);
    Status status = piece ? write_indices(count, piece, draft, error) : error_memory(error);
    memory_free(piece);
    TRY(status);
    size = count > 0 ? sizeof count : 0;
    TRY(draft_write(draft, &size, sizeof size, error));
    return draft_write(draft, &count, size, error);
}

static Status write_vtp(FrameSource *source, const FormatContext *context, Draft *draft,
                        Error *error) {
    static const char ending[] = "\n  </AppendedData>\n</VTKFile>\n";
    (void)context;
    const FrameInfo *info = &source->info;
    TRY(format_check(&FORMAT_VTP, info, error));
    Text header = {0};
    append_header(&header, info);
    TRY(output_text(&header, draft, error));
    for (size_t i = 0; i < info->attribute_count; i++) {
        uint64_t size = array_bytes(info, i);
        TRY(draft_write(draft, &size, sizeof size, error));
        TRY(output_array(source, row_field_plain(info, i), draft, error));
    }
    TRY(write_cell((uint32_t)info->count, draft, error));
    return draft_write(draft, ending, sizeof ending - 1, error);
}

static uint64_t estimate_vtp(const FrameInfo *info, const FormatContext *context) {
    (void)context;
    return 760 + 110 * info->attribute_count +
           info->count * (frame_row_bytes(info) + sizeof(int32_t));
}

static Status write_collection(const FormatSequence *sequence, Draft *draft, Error *error) {
    Text text = {0};
    text_append(&text, XML_DECLARATION "<VTKFile type=\"Collection\" version=\"1.0\">\n"
                                       "  <Collection>\n");
    for (size_t i = 0; i < sequence->count; i++) {
        text_append(&text, "    <DataSet timestep=\"");
        append_decimal(&text, sequence->times[i]);
        text_append(&text, "\" part=\"0\" file=\"");
        xml_append(&text, sequence->file_names[i]);
        text_append(&text, "\"/>\n");
    }
    text_append(&text, "  </Collection>\n</VTKFile>\n");
    return output_text(&text, draft, error);
}

static const FormatCompanion COMPANIONS[] = {{".pvd", write_collection}};

const Format FORMAT_VTP = {
    .name = "vtp",
    .magic = "<?xml",
    .needs_position = true,
    .max_rows = INT32_MAX,
    .write = write_vtp,
    .estimate_size = estimate_vtp,
    .read = vtp_read,
    .map = vtp_map,
    .companions = COMPANIONS,
    .companion_count = COUNT_OF(COMPANIONS),
};
