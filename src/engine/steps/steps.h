/* Every step that is written once for both kinds of device. */
#ifndef CHIRP_ENGINE_STEPS_STEPS_H
#define CHIRP_ENGINE_STEPS_STEPS_H

#include "engine/steps/chisq.h"
#include "engine/steps/contest.h"
#include "engine/steps/fine_chisq.h"
#include "engine/steps/limits.h"
#include "engine/steps/noise.h"
#include "engine/steps/peaks.h"
#include "engine/steps/ratio.h"
#include "engine/steps/reference.h"
#include "engine/steps/refine.h"
#include "engine/steps/select.h"
#include "engine/steps/shape.h"
#include "engine/steps/t3.h"
#include "engine/steps/treble.h"
#include "engine/steps/window.h"

#endif
