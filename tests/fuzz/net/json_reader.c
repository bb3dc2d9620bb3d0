/* Any text, which must be read as jansson reads it. */
#include "fuzz/fuzz.h"
#include "unit/net/as_jansson.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    check_as_jansson(size ? (const char *)data : "", size);
    return 0;
}
