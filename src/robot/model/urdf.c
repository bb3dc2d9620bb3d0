#include "robot/model/urdf.h"

#include <math.h>

#include "base/util.h"
#include "robot/model/xml.h"

void urdf_free(Urdf *urdf) {
    if (!urdf)
        return;
    for (int i = 0; i < urdf->count; i++) {
        g_free(urdf->links[i].name);
        g_free(urdf->links[i].joint);
        g_array_unref(urdf->links[i].solids);
    }
    g_free(urdf);
}

int urdf_find_link(const Urdf *urdf, const char *name) {
    for (int i = 0; i < urdf->count; i++)
        if (streq(urdf->links[i].name, name))
            return i;
    return -1;
}

int urdf_find_joint(const Urdf *urdf, const char *name) {
    for (int i = 0; name && i < urdf->count; i++)
        if (streq(urdf->links[i].joint, name))
            return i;
    return -1;
}

Pose urdf_link_pose(const Urdf *urdf, int index, const double *positions) {
    Pose pose = POSE_IDENTITY;
    for (; index >= 0; index = urdf->links[index].parent)
        pose = link_to_parent(&urdf->links[index], positions[index], pose);
    return pose;
}

static bool read_origin(const Xml *element, Pose *ret_pose, GError **error) {
    const Xml *origin = xml_child(element, "origin");
    double xyz[3] = {0}, rpy[3] = {0};
    if (!xml_numbers(origin, "xyz", xyz, 3, error) || !xml_numbers(origin, "rpy", rpy, 3, error))
        return false;
    *ret_pose = (Pose){{xyz[0], xyz[1], xyz[2]}, quat_from_rpy(rpy[0], rpy[1], rpy[2])};
    return true;
}

static Colour read_colour(const Xml *robot, const Xml *material) {
    const Xml *colour = xml_child(material, "color");
    PTR_EACH (Xml, shared, robot->children)
        if (!colour && streq(shared->tag, "material") &&
            streq(xml_attribute(shared, "name"), xml_attribute(material, "name")))
            colour = xml_child(shared, "color");
    double rgba[4] = {0.7, 0.7, 0.72, 1};
    return xml_numbers(colour, "rgba", rgba, 4, NULL) ? (Colour){rgba[0], rgba[1], rgba[2]}
                                                      : (Colour){0.7, 0.7, 0.72};
}

/* A visual only serves pictures, so one that cannot be read is left out. */
static void read_visual(const Xml *robot, const Xml *visual, GArray *solids) {
    const Xml *geometry = xml_child(visual, "geometry");
    const Xml *box = xml_child(geometry, "box"), *cylinder = xml_child(geometry, "cylinder");
    const Xml *round = cylinder ? cylinder : xml_child(geometry, "sphere");
    double size[3] = {0}, radius = 0, length = 0;
    Solid solid = {.shape = box ? SOLID_BOX : cylinder ? SOLID_CYLINDER : SOLID_SPHERE};
    if ((!box && !round) || !read_origin(visual, &solid.pose, NULL) ||
        !xml_numbers(box, "size", size, 3, NULL) ||
        !xml_numbers(round, "radius", &radius, 1, NULL) ||
        !xml_numbers(cylinder, "length", &length, 1, NULL))
        return;
    solid.half = box ? (Vec3){size[0] / 2, size[1] / 2, size[2] / 2}
                     : (Vec3){radius, radius, cylinder ? length / 2 : radius};
    solid.colour = read_colour(robot, xml_child(visual, "material"));
    g_array_append_val(solids, solid);
}

static bool read_link(Urdf *urdf, const Xml *robot, const Xml *element, GError **error) {
    const char *name = xml_attribute(element, "name");
    if (!name || urdf_find_link(urdf, name) >= 0)
        return fail_with(error, ERR_INVALID_ARGUMENT, "each link needs a name of its own");
    if (urdf->count == URDF_MAX_LINKS)
        return fail_with(error, ERR_INVALID_ARGUMENT, "more than %d links", URDF_MAX_LINKS);
    Link *link = &urdf->links[urdf->count++];
    *link = (Link){g_strdup(name), g_array_new(FALSE, FALSE, sizeof(Solid)), .parent = -1,
                   .origin = POSE_IDENTITY};
    PTR_EACH (Xml, child, element->children)
        if (streq(child->tag, "visual"))
            read_visual(robot, child, link->solids);
    return true;
}

static bool read_travel(Link *link, const Xml *element, GError **error) {
    const char *type = xml_attribute(element, "type");
    link->kind = streq(type, "revolute")     ? JOINT_REVOLUTE
                 : streq(type, "continuous") ? JOINT_CONTINUOUS
                 : streq(type, "prismatic")  ? JOINT_PRISMATIC
                                             : JOINT_FIXED;
    if (link->kind == JOINT_FIXED)
        return true;
    const Xml *limit = xml_child(element, "limit");
    const Xml *range = link->kind == JOINT_CONTINUOUS ? NULL : limit;
    double axis[3] = {1, 0, 0};
    link->lower = -INFINITY;
    link->upper = link->max_speed = INFINITY;
    if (!xml_numbers(xml_child(element, "axis"), "xyz", axis, 3, error) ||
        !xml_numbers(range, "lower", &link->lower, 1, error) ||
        !xml_numbers(range, "upper", &link->upper, 1, error) ||
        !xml_numbers(limit, "velocity", &link->max_speed, 1, error))
        return false;
    link->axis = (Vec3){axis[0], axis[1], axis[2]};
    double length = vec3_length(link->axis);
    if (!isnormal(length))
        return fail_with(error, ERR_INVALID_ARGUMENT, "its axis has no direction");
    link->axis = vec3_scale(link->axis, 1 / length);
    return true;
}

static bool read_joint(Urdf *urdf, const Xml *element, GError **error) {
    const char *name = xml_attribute(element, "name");
    int parent = urdf_find_link(urdf, xml_attribute(xml_child(element, "parent"), "link"));
    int child = urdf_find_link(urdf, xml_attribute(xml_child(element, "child"), "link"));
    if (!name || parent < 0 || child < 0)
        return fail_with(error, ERR_INVALID_ARGUMENT, "a joint needs a name and two known links");
    int above = parent;
    while (above >= 0 && above != child)
        above = urdf->links[above].parent;
    Link *link = &urdf->links[child];
    if (link->joint || above == child)
        return fail_with(error, ERR_INVALID_ARGUMENT, "joint %s closes a loop", name);
    link->parent = parent;
    link->joint = g_strdup(name);
    return (read_origin(element, &link->origin, error) && read_travel(link, element, error)) ||
           fail_prefix(error, "joint %s: ", name);
}

Urdf *urdf_parse(const char *text, GError **error) {
    g_autoptr(Xml) robot = xml_parse(text, error);
    if (!robot)
        return NULL;
    g_autoptr(Urdf) urdf = g_new0(Urdf, 1);
    PTR_EACH (Xml, element, robot->children)
        if (streq(element->tag, "link") && !read_link(urdf, robot, element, error))
            return NULL;
    PTR_EACH (Xml, element, robot->children)
        if (streq(element->tag, "joint") && !read_joint(urdf, element, error))
            return NULL;
    return g_steal_pointer(&urdf);
}
