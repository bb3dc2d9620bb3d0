#include "robot/arm/chain.h"

#include <math.h>

#include "base/util.h"

void chain_free(Chain *chain) {
    if (chain)
        urdf_free(chain->urdf);
    g_free(chain);
}

Chain *chain_new(const char *urdf_text, const char *base, const char *tool, GError **error) {
    g_autoptr(Chain) chain = g_new0(Chain, 1);
    const Urdf *urdf = chain->urdf = urdf_parse(urdf_text, error);
    if (!urdf)
        return NULL;
    chain->base = urdf_find_link(urdf, base);
    chain->tool = urdf_find_link(urdf, tool);
    int index = chain->tool;
    for (; index >= 0 && index != chain->base; index = urdf->links[index].parent) {
        if (urdf->links[index].kind == JOINT_FIXED)
            continue;
        if (chain->count == CHAIN_MAX_JOINTS)
            return fail_null(error, ERR_UNSUPPORTED, "more than %d joints", CHAIN_MAX_JOINTS);
        memmove(chain->links + 1, chain->links, chain->count++ * sizeof *chain->links);
        chain->links[0] = index;
    }
    if (index < 0 || !chain->count)
        return fail_null(error, ERR_INVALID_ARGUMENT,
                         "no joints lead from %s to %s; correct base_frame and tool_frame", base,
                         tool);
    return g_steal_pointer(&chain);
}

const Link *chain_joint(const Chain *chain, int index) {
    return &chain->urdf->links[chain->links[index]];
}

int chain_find(const Chain *chain, const char *joint) {
    for (int i = 0; i < chain->count; i++)
        if (streq(chain_joint(chain, i)->joint, joint))
            return i;
    return -1;
}

Pose chain_tool_pose(const Chain *chain, const Posture *posture) {
    const Link *links = chain->urdf->links;
    Pose pose = POSE_IDENTITY;
    for (int i = chain->tool, joint = chain->count; i != chain->base; i = links[i].parent)
        pose =
            link_to_parent(&links[i], links[i].kind == JOINT_FIXED ? 0 : posture->q[--joint], pose);
    return pose;
}

double chain_gap(const Chain *chain, const Posture *a, const Posture *b) {
    double gap = 0;
    for (int i = 0; i < chain->count; i++) {
        double apart = a->q[i] - b->q[i];
        bool endless = chain_joint(chain, i)->kind == JOINT_CONTINUOUS;
        gap = fmax(gap, fabs(endless ? angle_wrap(apart) : apart));
    }
    return gap;
}
