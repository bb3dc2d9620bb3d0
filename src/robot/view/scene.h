/* Draws solids in perspective, lit and with shadows, by casting rays: there is no GPU to ask. */
#pragma once

#include "robot/model/solid.h"
#include "robot/view/camera.h"

/* A canvas with the solids on it. Tops of boxes at z = 0 are ruled every 0.1 m. */
cairo_t *scene_draw(const Camera *camera, const Solid *solids, size_t count);
