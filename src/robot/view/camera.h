/* A view in perspective, and lines drawn on top of its picture. */
#pragma once

#include "draw/canvas.h"

/* In pixels. */
#define SCENE_WIDTH 960
#define SCENE_HEIGHT 640
#define FOCAL_LENGTH 1500.0F

typedef struct {
    Vec3 eye, forward, right, up;
} Camera;

/* Looks at a ball from a direction, in radians, and fits it in the picture. z is up. */
Camera camera_orbit(Vec3 centre, double radius, double azimuth, double elevation);

/* Draws a line through points on top of the picture. */
void camera_trace(cairo_t *canvas, const Camera *camera, const Vec3 *points, size_t count);

/* Draws a frame's axes in red, green and blue. */
void camera_axes(cairo_t *canvas, const Camera *camera, Pose pose, double length, bool labelled);
