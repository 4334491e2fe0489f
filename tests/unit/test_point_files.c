/* Point files and meshes as people and other programs write them. */
#include "unit.h"

#include "base/memory.h"
#include "formats/clip.h"

#include <math.h>

typedef struct Case {
    const char *name, *bytes;
    size_t size;
    const char *expected; /* the frame as `describe` prints it, or words of the message */
} Case;

#define CASE(name, literal, expected)                                                              \
    { name, literal, sizeof(literal) - 1, expected }

#define TWO "P vec3 1.5 2 -3 4 5 6;"
#define PLY_ASCII "ply\nformat ascii 1.0\n"
#define PLY_XYZ "property float x\nproperty float y\nproperty float z\n"
#define BGEO_HEADER(points, attributes)                                                            \
    "BgeoV\0\0\0\5" points "\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0" attributes "\0\0\0\0\0\0\0\0\0\0\0\0"

static const Case TABLES[] = {
    CASE("a.csv", "x,y,z\n1.5,2,-3\n4,5,6\n", TWO),
    CASE("a.CSV", "\xEF\xBB\xBFZ, X, Y\r\n-3, 1.5, 2\r\n6, 4, 5", TWO),
    CASE("a.csv",
         "\xFF\xFE"
         "1\0 \0"
         "2\0 \0"
         "3\0",
         "P vec3 1 2 3;"),
    CASE("a.csv", "x;y;z\r1,5;2;-3\r4;5;6;;\r;;\r", TWO),
    CASE("a.csv", "\"x\",\"y\",\"z\"\n\"1,5\",\"2\",\"-3\"\n'4','5','6'\n", TWO),
    CASE("a.tsv",
         "P(0)\tP(1)\tP(2)\n1,5\t2\t\xE2\x88\x92"
         "3\n4\t5\t6\n",
         TWO),
    CASE("a.csv", "P.x,P.y,P.z\n15e-1,+2,-3.\n.4D1,5,6\n", TWO),
    CASE("a.csv", "\"Points:0\",\"Points:1\",\"Points:2\"\n1.5,2,-3\n4,5,6\n", TWO),
    CASE("a.txt", "//X,Y,Z\n1.5,2,-3\n4,5,6\n", TWO),
    CASE("a.txt", "# y x z\n2,1.5,-3\n5,4,6\n", TWO),
    CASE("a.txt", "# y x z\n2 1.5 -3\n5 4 6\n", TWO),
    CASE("a.csv", "X (m),Y (m),Z [m]\n1.5,2,-3\n4,5,6\n", TWO),
    CASE("a.csv", "sep=;\nScan 12 of 2024;;\n\nx;y;z\n\n1.5;2;-3\n# later\n4;5;6\n", TWO),
    CASE("a.csv", "tx,ty,tz\n1.5,2,-3\n4,5,6\n", TWO),
    CASE("a.csv", ",x,y,z\n0,1.5,2,-3\n1,4,5,6\n", TWO),
    CASE("a.csv", "id,x,y,z,note\nA1,1.5,2,-3,\"a, \"\"b\"\"\nc\"\n7,4,5,6\n", TWO),
    CASE("a.csv", "id,x,y,z\n5853498713190525696,1.5,2,-3\n1,4,5,6\n", TWO),
    CASE("a.csv", "Color,x,y,z\n#ff8000,1.5,2,-3\n# later\n#faded\n\n#000,4,5,6\n", TWO),
    CASE("a.csv", "id,x,y,z\nA,1.5,2,-3\n#100200,7,8,9\nB,4,5,6\n", TWO),
    CASE("a.xyz", "  1.5   2\t-3  \n4 5 6 # last\n", TWO),
    CASE("a.xyz", "1,5 2,0 -3,0\n4,0 5,0 6,0\n", TWO),
    CASE("a.xyz", "# holds z y x of things\nMy point cloud\n1.5 2 -3\n4 5 6\n", TWO),
    CASE("a.xyz", "2\nwater, less one\nO 1.5 2 -3\nH 4 5 6\n", TWO),
    CASE("a.xyz", "2\nEnergy 1 2 3\nO 1.5 2 -3\nH 4 5 6\n", TWO),
    CASE("a.xyz", "1 2 3 9\n", "P vec3 1 2 3;column4 float 9;"),
    CASE("a.csv", "plywood,x,y,z,tx,ty\n0,1,2,3,4,5\n",
         "plywood float 0;P vec3 1 2 3;tx float 4;ty float 5;"),
    CASE("a.csv", "x,y,z\n", "P vec3;"),
    CASE("a.csv", "Mass,vx,vy,vz,x,y,z,Radius,weight,ID\n2,4,5,6,1,2,3,0.5,-1,7\n",
         "mass float 2;v vec3 4 5 6;P vec3 1 2 3;pscale float 0.5;weight float -1;id int 7;"),
    CASE("a.csv", "x,y,z,R,G,B\n1,2,3,255,188,0\n", "P vec3 1 2 3;Cd vec3 1 0.5029 0;"),
    CASE("a.csv", "x,y,z,Color(0),Color(1),Color(2),Color(3)\n1,2,3,1,0.5,0,0.25\n",
         "P vec3 1 2 3;Cd vec3 1 0.5 0;Alpha float 0.25;"),
    CASE("a.csv", "x,y,z,Cd.r,Cd.g,Cd.b\n1,2,3,4,2,0\n", "P vec3 1 2 3;Cd vec3 4 2 0;"),
    CASE("a.csv", "x,y,z,rest_z,rest_x,rest_y,uv[0],uv[1],index,seed\n1,2,3,6,4,5,7,8,9,16777217\n",
         "P vec3 1 2 3;rest vec3 4 5 6;uv vec2 7 8;index float 9;seed int 16777217;"),
    CASE("a.csv", "x,y,z,radius,pscale\n1,2,3,4,5\n",
         "P vec3 1 2 3;radius float 4;pscale float 5;"),
    CASE("a.csv", "x,y,z,heat\n1.5,2,-3,?\n4,5,6,7\n", TWO "heat float nan 7;"),
    CASE("a.csv", "x,y,z,t (s),t (ms)\n1,2,3,4,5\n", "P vec3 1 2 3;t float 4;"),
    CASE("a.csv", "0,1,2\n1.5,2.0,-3.0\n4.0,5.0,6e0\n", TWO),
    CASE("a.csv", ",0,1,2\n0,1.5,2,-3\n1,4,5,6\n", "column1 float 0 1;" TWO),
    CASE("a.csv", "0,1,2\n3,4,5\n", "P vec3 0 1 2 3 4 5;"),
    CASE("a.csv", "n,x,y,z\na,1.5,2,-3\nb,4,5,6\nTotal,5.5,7,3\nMean:,2.75,3.5,1.5\n", TWO),
    CASE("a.csv", "n;x;y;z\na;1,5;2;-3\na Total;1,5;2;-3\nb;4;5;6\nb Total;4;5;6\n", TWO),
    CASE("a.csv", "x,y,z\n1.5,2,-3\n4,5,6\nTotal,7,3\n", TWO),
    CASE("a.csv", "kind,x,y,z\npartial,1.5,2,-3\ntotal,4,5,6\n", TWO),
    CASE("a.csv", "name,x,y,z\n#1,1.5,2,-3\n# later\n#2,4,5,6\n", TWO),
    CASE("a.pts", "1\n1.5 2 -3\n4 5 6\n", TWO),
    CASE("a.tsv", "1,500\t2,000\t-3,000\n4,000\t5,000\t6,000\n", TWO),
    CASE("a.csv", "1,500;2;-3\n4;5;6\n", TWO),
};

static const Case OTHERS[] = {
    CASE("a.ply",
         "ply\r\nformat ascii 1.0\r\nobj_info made\r\nelement camera 1\r\nproperty int lens\r\n"
         "element vertex 2\r\nproperty double z\r\nproperty list uchar int tags\r\n"
         "property float32 x\r\nproperty short y\r\nend_header\r\n"
         "35\r\n-3 2 8 9 1.5 2 \r\n\r\n6 0 4 5\r\n",
         TWO),
    CASE("misnamed.csv",
         "\xEF\xBB\xBF" PLY_ASCII "element vertex 2\n" PLY_XYZ "end_header\n1,5 2 -3\n4 5 6", TWO),
    CASE("a.ply",
         "ply\nformat binary_big_endian 1.0\nelement vertex 1\nproperty short x\nproperty float y\n"
         "property double z\nproperty uchar red\nproperty uchar green\nproperty char blue\n"
         "property uchar alpha\nproperty ushort kind\nend_header\n"
         "\xFF\xFE"
         "\x3F\xC0\0\0"
         "\x40\x08\0\0\0\0\0\0"
         "\0\xBC\xFF\x33"
         "\1\0",
         "P vec3 -2 1.5 3;Cd vec3 0 0.5029 1;kind int 256;Alpha float 0.2;"),
    CASE("a.ply",
         PLY_ASCII
         "element vertex 1\n" PLY_XYZ "property float nx\nproperty float ny\n"
         "property float nz\nproperty float u\nproperty float v\nend_header\n1 2 3 0 nan 1 7 8\n",
         "P vec3 1 2 3;n vec3 0 nan 1;u float 7;"),
    CASE("a.ply",
         PLY_ASCII "comment lodestone vec3 P\nelement vertex 1\nproperty float radius\n" PLY_XYZ
                   "end_header\n9 1 2 3\n",
         "pscale float 9;P vec3 1 2 3;"),
    CASE("a.obj", "# made\nmtllib a.mtl\nv 1.5 2 -3 1\nvn 0 1 0\nv 4 \\\n5 6 # last\nf 1 2 1\n",
         TWO),
    CASE("a.obj", "v 1 2 3 0.5 -nan(ind) 1.#QNAN0 # last\n", "P vec3 1 2 3;Cd vec3 0.5 nan nan;"),
    CASE("a.ply",
         "ply\nMade by hand\nformat ascii 1.0\nCreated by Blender3D 247\nelement vertex 1\n" PLY_XYZ
         "property bool seen\nproperty half h\nend_header\n1 2 3 True +Infinity\n",
         "P vec3 1 2 3;seen int 1;h float inf;"),
    CASE("a.npy",
         "\x93NUMPY\1\0\x3A\0{'descr': '>f2', 'fortran_order': False, 'shape': (1, 3),}"
         "\x3E\0\xC0\0\0\1",
         "P vec3 1.5 -2 5.96e-08;"),
    CASE("a.bgeo",
         BGEO_HEADER("\0\0\0\1", "\1") "\0\4life\0\2\0\0\0\0\0\0\0\0\0\0\0\0"
                                       "\x3F\x80\0\0\x40\0\0\0\x40\x40\0\0\x3F\x80\0\0"
                                       "\x3F\0\0\0\x41\x20\0\0"
                                       "\0\xFF",
         "P vec3 1 2 3;age float 0.5;life float 10;"),
    CASE("obj.txt", "v 1 2 3 0.5 0.25 1\n", "P vec3 1 2 3;Cd vec3 0.5 0.25 1;"),
    CASE("a.npy",
         "\x93NUMPY\1\0\x39\0{'descr': '>i2', 'fortran_order': True, 'shape': (2, 3),}"
         "\0\1\0\4\0\2\0\5\xFF\xFD\0\6",
         "P vec3 1 2 -3 4 5 6;"),
    CASE("a.bgeo",
         BGEO_HEADER("\0\0\0\1", "\2") "\0\4name\0\1\0\0\0\4\0\0\0\1\0\2hi"
                                       "\0\2id\0\1\0\0\0\1\xFF\xFF\xFF\xFF"
                                       "\x3F\x80\0\0\x40\0\0\0\x40\x40\0\0\x3F\x80\0\0"
                                       "\0\0\0\0"
                                       "\0\0\0\7"
                                       "\0\xFF",
         "P vec3 1 2 3;id int 7;"),
};

static const Case REFUSED[] = {
    CASE("a.csv", "x,y,z\n1,2,3\n\n4,,6\n", "a.csv:4: the cell of \"y\" is empty"),
    CASE("a.csv", "x,y,z\n1,2\n", "a.csv:2: the cell of \"z\" is empty"),
    CASE("a.csv", "1,,3\n4,5,6\n", "a.csv:1: the cell of \"y\" is empty"),
    CASE("a.csv", "1,2\n4,5,6\n", "a.csv:1: the cell of \"z\" is empty"),
    CASE("a.csv", "abc,2,3\n4,5,6\n", "a.csv:1: x: \"abc\" is not a number"),
    CASE("a.xyz", "1 2\n4 5 6\n", "a.xyz:1: this row has 2 cells"),
    CASE("a.xyz", "1 2 3\n4 5 6 7\n", "a.xyz:2: this row has 4 cells"),
    CASE("a.csv", "x,y,z\n#N/A,2,3\n", "a.csv:2: x: \"#N/A\" is not a number"),
    CASE("a.csv", "x,y,z\n1,2,nan\n", "z: \"nan\" is not a number"),
    CASE("a.csv", "x,y,z\n1,2,1e999\n", "z: \"1e999\""),
    CASE("a.csv", "x,y,z,weight\n1,2,3,heavy\n", "weight: \"heavy\" is not a number"),
    CASE("a.tsv", "x\ty\tz\n1,500\t2\t3\n750\t1\t1\n", "a.tsv:2: x: \"1,500\" may have"),
    CASE("a.xyz", "1,500 2 3\n", "thousands separator"),
    CASE("a.ply", PLY_ASCII "element vertex 1\nproprety float x\n",
         "a.ply:4: \"proprety\" does not"),
    CASE("a.ply", PLY_ASCII "element vertex 1\n" PLY_XYZ "1 2 3\n", "end_header missing"),
    CASE("a.obj", "v 1 2 1.#INF00\n", "a.obj:1: \"1.#INF00\" is not a number"),
    CASE("a.csv", "x,y,z\n1,5,2,5,3,5\n", "decimal commas"),
    CASE("a.csv", "x;y;z\n1,234;2.5;3\n", "one decimal mark"),
    CASE("a.csv", "x,y,z\n\"1,234\",2,3\n", "thousands separator"),
    CASE("a.csv", "x,y,z,n\n1,2,3,\"a\n4,5,6,b\n", "a.csv:2: a quote is never closed"),
    CASE("a.csv", "lat,lon,h\n1,2,3\n", "a.csv:1: \"lat,lon,h\" does not name a position"),
    CASE("a.csv", "x,y,z,x\n1,2,3,4\n", "two columns are named \"x\""),
    CASE("a.csv", "x,y,z,Px,Py,Pz\n1,2,3,4,5,6\n",
         "\"x\" and \"Px\" could each begin the position"),
    CASE("a.txt", "[1, 2, 3, 4, 5, 6]\n", "a.txt:1: x: \"[1\" is not a number"),
    CASE("a.csv", "x,y,z,vx,vz\n1,2,3,4,5\n", "velocity whose y is missing"),
    CASE("a.csv", "x,y\n1,2\n", "neither a header"),
    CASE("a.csv", "", "the file is empty"),
    CASE("a.ply", "x,y,z\n1,2,3\n", "rename it to .csv"),
    CASE("a.obj", "1 2 3\n", "rename it to .csv"),
    CASE("a.npy", "\1\2\0\0\0", "does not begin as npy files do"),
    CASE("a.dat", "\1\2\0\0\0", "unknown format"),
    CASE("a.bgeo", "\x7FNSJb[",
         "modern bgeo, which Lodestone does not read; save it from Houdini as .bhclassic"),
    CASE("a.ply", "\x1F\x8B\x08", "the gzip file is cut short"),
    CASE("a.bgeo", BGEO_HEADER("\x7F\xFF\xFF\xFF", "\0") "\0\xFF", "promises 2147483647 points"),
    CASE("a.npy",
         "\x93NUMPY\1\0\x43\0{'descr': '<f4', 'fortran_order': False, 'shape': (99999999999, 3)}",
         "promises 99999999999 rows"),
    CASE("a.ply", PLY_ASCII "element vertex 99999999999\n" PLY_XYZ "end_header\n1 2 3\n",
         "promises 99999999999 rows"),
    CASE("a.ply", PLY_ASCII "element vertex 2\n" PLY_XYZ "end_header\n1 2\n3 4 5 6\n",
         "a.ply:8: vertex 1 of 2: no value for \"z\""),
    CASE("a.ply", PLY_ASCII "element vertex 1\n" PLY_XYZ "end_header\n1 2 3\n4 5 6\n",
         "more than its header lists"),
    CASE("a.ply", PLY_ASCII "element vertex 1\nproperty real x\n",
         "a.ply:4: unknown property type"),
    CASE("a.obj", "v 1 2 3\nv 1 two 3\n", "a.obj:2: \"two\" is not a number"),
};

static Status parse(const Case *file, size_t size, Frame **frame, Mesh *mesh, Error *error) {
    Text text = {0};
    text_append_bytes(&text, file->bytes, size);
    Status status = mesh ? clip_parse(&text, &(ClipRequest){.file = file->name}, mesh, error)
                         : format_parse(&text, file->name, frame, NULL, error);
    text_free(&text);
    return status;
}

static void describe(const Frame *frame, Text *text) {
    const FrameInfo *info = &frame->source.info;
    for (size_t i = 0; i < info->attribute_count; i++) {
        const AttributeTypeInfo *type = &ATTRIBUTE_TYPES[info->attributes[i].type];
        text_printf(text, "%s %s", info->attributes[i].name, type->name);
        for (size_t at = 0; at < info->count * type->components; at++) {
            if (type->integer)
                text_printf(text, " %d", ((const int32_t *)frame->columns[i])[at]);
            else
                text_printf(text, " %.4g", ((const float *)frame->columns[i])[at]);
        }
        text_append(text, ";");
    }
}

/* A prefix of text may be a valid file. It must be read or refused, and nothing worse. */
static void check_prefixes(const Case *file, bool as_mesh, Error *error) {
    for (size_t size = 0; size < file->size; size++) {
        Frame *frame = NULL;
        Mesh mesh = {0};
        Status status = parse(file, size, &frame, as_mesh ? &mesh : NULL, error);
        if (status != STATUS_OK)
            assert_fails(status, STATUS_INVALID, file->name);
        frame_destroy(frame);
        mesh_free(&mesh);
    }
}

static void check_cases(const Case *cases, size_t count, Error *error) {
    for (const Case *file = cases; file < cases + count; file++) {
        Frame *frame;
        Text found = {0};
        if (parse(file, file->size, &frame, NULL, error) != STATUS_OK)
            fail_test("%s\nis refused: %s", file->bytes, error->message);
        describe(frame, &found);
        if (strcmp(text_string(&found), file->expected) != 0)
            fail_test("%s\ngives %s", file->bytes, text_string(&found));
        text_free(&found);
        frame_destroy(frame);
        check_prefixes(file, false, error);
    }
}

TEST(tables_are_read_as_people_write_them) {
    check_cases(TABLES, COUNT_OF(TABLES), error);
}

TEST(other_programs_files_are_read) {
    check_cases(OTHERS, COUNT_OF(OTHERS), error);
}

TEST(mistakes_are_named_with_their_place) {
    for (const Case *file = REFUSED; file < REFUSED + COUNT_OF(REFUSED); file++) {
        Frame *frame;
        if (parse(file, file->size, &frame, NULL, error) == STATUS_OK)
            fail_test("%s\nis accepted", file->bytes);
        assert_fails(error->status, STATUS_INVALID, file->expected);
        assert_null(frame);
    }
}

static double area_of(const Mesh *mesh) {
    double area = 0;
    for (size_t i = 0; i < 3 * mesh->triangle_count; i += 3) {
        const float *a = mesh_positions(mesh) + (size_t)3 * mesh->triangles[i];
        const float *b = mesh_positions(mesh) + (size_t)3 * mesh->triangles[i + 1];
        const float *c = mesh_positions(mesh) + (size_t)3 * mesh->triangles[i + 2];
        area += fabsf((b[0] - a[0]) * (c[2] - a[2]) - (b[2] - a[2]) * (c[0] - a[0])) / 2;
    }
    return area;
}

#define U_VERTICES(v)                                                                              \
    v "0 0 0\n" v "3 0 0\n" v "3 0 3\n" v "2 0 3\n" v "2 0 1\n" v "1 0 1\n" v "1 0 3\n" v "0 0 "   \
      "3\n"

TEST(a_concave_face_is_covered_exactly) {
    static const Case files[] = {
        CASE("u.obj", U_VERTICES("v ") "f 1/1/1 2//1 3/1 4 5 6 -2 -1\n", ""),
        CASE("u.obj", "f 5 4 3 2 1 8 7 6\n" U_VERTICES("v "), ""),
        CASE("u.ply",
             PLY_ASCII "element vertex 8\n" PLY_XYZ "element face 2\nproperty uchar flag\n"
                       "property list uchar int vertex_indices\nend_header\n" U_VERTICES(
                           "") "0 8 2 3 4 5 6 7 0 1\n0 2 0 1\n",
             ""),
    };
    for (const Case *file = files; file < files + COUNT_OF(files); file++) {
        Mesh mesh;
        assert_ok(parse(file, file->size, NULL, &mesh, error));
        assert_int_equal(mesh.triangle_count, 6);
        assert_true(area_of(&mesh) == 7);
        mesh_free(&mesh);
        check_prefixes(file, true, error);
    }
}

TEST(a_broken_mesh_is_refused) {
    static const Case files[] = {
        CASE("a.obj", "v 0 0 0\nf 1 1 2\n", "a.obj:2: the face uses vertex 2, and there are 1"),
        CASE("a.obj", "v 0 0 0\nf 0 1 1\n", "they count from 1"),
        CASE("a.obj", "v 0 0 0\nf -2 1 1\n", "\"-2\" is not the number of a vertex"),
        CASE("a.obj", "v 0 0 0\n", "no faces"),
        CASE("a.csv", "1,2,3\n", "a mesh is read from OBJ, PLY, STL or Alembic"),
        CASE("a.ply",
             PLY_ASCII "element vertex 1\n" PLY_XYZ "element face 1\n"
                       "property list uchar int vertex_index\nend_header\n0 0 0\n3 0 0 1\n",
             "a.ply: face 1: it uses vertex 1"),
    };
    for (const Case *file = files; file < files + COUNT_OF(files); file++) {
        Mesh mesh;
        assert_fails(parse(file, file->size, NULL, &mesh, error), STATUS_INVALID, file->expected);
        assert_null(mesh.triangles);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tables_are_read_as_people_write_them),
        cmocka_unit_test(other_programs_files_are_read),
        cmocka_unit_test(mistakes_are_named_with_their_place),
        cmocka_unit_test(a_concave_face_is_covered_exactly),
        cmocka_unit_test(a_broken_mesh_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
