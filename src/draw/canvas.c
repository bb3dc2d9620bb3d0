#include "draw/canvas.h"

#include <math.h>
#include <png.h>

#include "mcp/result.h"

/* Each glyph is lines through points "xy" on a grid 4 wide and 8 high; a space lifts the pen. */
static const char *const glyphs[128] = {
    ['0'] = "103041473818070110",
    ['1'] = "122028",
    ['2'] = "01103041430848",
    ['3'] = "01103041433414 344547381807",
    ['4'] = "38300646",
    ['5'] = "400003334447381807",
    ['6'] = "30100207183847443303",
    ['7'] = "004018",
    ['8'] = "14030110304143341405071838474534",
    ['9'] = "18384641301001041545",
    ['-'] = "0444",
    ['.'] = "2728",
    ['a'] = "12324348 441405071848",
    ['c'] = "421203071848",
    ['d'] = "4048 421203071848",
    ['e'] = "054543321203071848",
    ['h'] = "0008 02324348",
    ['i'] = "2021 2328",
    ['m'] = "0802324348 2228",
    ['n'] = "0802324348",
    ['o'] = "123243473818070312",
    ['p'] = "09023243463707",
    ['r'] = "1218 143242",
    ['s'] = "42120304153546473808",
    ['t'] = "10172848 0242",
    ['x'] = "0248 4208",
    ['y'] = "0226 4219",
    ['z'] = "02420848",
};

cairo_t *canvas_new(int width, int height) {
    cairo_surface_t *surface = cairo_image_surface_create(CAIRO_FORMAT_RGB24, width, height);
    cairo_t *canvas = cairo_create(surface);
    cairo_surface_destroy(surface);
    cairo_set_line_cap(canvas, CAIRO_LINE_CAP_ROUND);
    cairo_set_line_join(canvas, CAIRO_LINE_JOIN_ROUND);
    return canvas;
}

static void collect(png_struct *writer, png_byte *bytes, size_t length) {
    g_byte_array_append(png_get_io_ptr(writer), bytes, length);
}

/* cairo's own writer tries every filter on each row, and packs hard, which takes thrice as long. */
static GByteArray *png_of(cairo_surface_t *surface) {
    GByteArray *png = g_byte_array_new();
    int height = cairo_image_surface_get_height(surface);
    png_struct *writer = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
    png_info *info = png_create_info_struct(writer);
    png_set_write_fn(writer, png, collect, NULL);
    png_set_filter(writer, PNG_FILTER_TYPE_BASE, PNG_FILTER_SUB);
    png_set_compression_level(writer, 1);
    png_set_IHDR(writer, info, cairo_image_surface_get_width(surface), height, 8,
                 PNG_COLOR_TYPE_RGB, PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_BASE,
                 PNG_FILTER_TYPE_BASE);
    png_write_info(writer, info);
    png_set_bgr(writer);
    png_set_filler(writer, 0, PNG_FILLER_AFTER);
    cairo_surface_flush(surface);
    for (int y = 0; y < height; y++)
        png_write_row(writer, cairo_image_surface_get_data(surface) +
                                  (size_t)y * cairo_image_surface_get_stride(surface));
    png_write_end(writer, NULL);
    png_destroy_write_struct(&writer, &info);
    return png;
}

json_t *canvas_to_result(cairo_t *canvas, const char *caption) {
    g_autoptr(GByteArray) png = png_of(cairo_get_target(canvas));
    cairo_destroy(canvas);
    return result_image("image/png", png->data, png->len, caption);
}

void canvas_colour(cairo_t *canvas, Colour colour) {
    cairo_set_source_rgb(canvas, colour.red, colour.green, colour.blue);
}

/* 1, 2 or 5 times a power of ten, at least 50 pixels apart. */
double canvas_grid_step(double scale) {
    double least = 50 / scale, power = pow(10, floor(log10(least)));
    return power * (least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
}

void canvas_rule(cairo_t *canvas, Vec3 from, Vec3 to, double value, Vec3 label_at) {
    cairo_move_to(canvas, from.x, from.y);
    cairo_line_to(canvas, to.x, to.y);
    cairo_set_source_rgba(canvas, 0.3, 0.4, 0.6, 0.25);
    cairo_set_line_width(canvas, 1);
    cairo_stroke(canvas);
    g_autofree char *label = g_strdup_printf("%g", value);
    canvas_colour(canvas, (Colour){0.16, 0.19, 0.25});
    canvas_label(canvas, label_at.x, label_at.y, 12, label);
}

void canvas_label(cairo_t *canvas, double x, double y, double size, const char *text) {
    double unit = size / 8;
    x -= (6.5 * (double)strlen(text) - 2.5) * unit / 2;
    for (; *text; text++, x += 6.5 * unit) {
        cairo_new_sub_path(canvas);
        for (const char *at = glyphs[*text & 127]; at && *at; at += 2) {
            if (*at == ' ') {
                cairo_new_sub_path(canvas);
                at++;
            }
            cairo_line_to(canvas, x + (at[0] - '0') * unit, y + (at[1] - '4') * unit);
        }
    }
    cairo_set_line_width(canvas, size / 8);
    cairo_stroke(canvas);
}
