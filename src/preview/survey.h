/* A bounded sample of the particles in some frames, from which camera and colours are chosen. */
#pragma once

#include "frame/frame.h"

typedef struct SurveyedParticle {
    float position[3];
    float speed, radius; /* 0 if the frame has none */
} SurveyedParticle;

/* Start from `Survey survey = {0}`. Every number in it is finite. */
typedef struct Survey {
    SurveyedParticle *samples;
    size_t count, capacity;
    uint64_t most_particles; /* in one frame */
    bool has_color, has_velocity;
} Survey;

Status survey_add(Survey *survey, const Frame *frame, Error *error);
void survey_free(Survey *survey);

/* Numbers taken from the samples, to be read in order of size. */
typedef struct Ranking {
    double *values;
    size_t count;
} Ranking;

void ranking_sort(const Ranking *ranking);

/* The value that `fraction` of a sorted ranking lies below, or 0 if it is empty. */
double ranking_at(const Ranking *ranking, double fraction);
