#pragma once

#include "library/call.h"
#include "program/program.h"

struct LodestoneScene {
    Scene *scene;
    Program *program;
};
