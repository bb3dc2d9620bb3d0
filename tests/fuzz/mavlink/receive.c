/* The first byte chooses signing and how the stream is cut into reads. */
#include "fuzz/fuzz.h"

#include "mavlink/codec.h"

#define SIGNATURE_BYTES 6

static const uint8_t key[MAV_KEY_SIZE] = {1};

/* The fuzzer sees what is compared, so it can sign. */
static void assert_signed(const mavlink_message_t *message) {
    uint8_t digest[32];
    size_t stamp = sizeof message->signature - SIGNATURE_BYTES;
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(sum, key, sizeof key);
    g_checksum_update(sum, &message->magic, MAVLINK_NUM_HEADER_BYTES);
    g_checksum_update(sum, (const uint8_t *)_MAV_PAYLOAD(message), message->len);
    g_checksum_update(sum, message->ck, sizeof message->ck);
    g_checksum_update(sum, message->signature, (gssize)stamp);
    g_checksum_get_digest(sum, digest, &(gsize){sizeof digest});
    g_assert(memcmp(digest, message->signature + stamp, SIGNATURE_BYTES) == 0);
}

static void assert_survives_a_round_trip(const mavlink_message_t *message) {
    MavCodec codec = {0};
    uint8_t frame[MAVLINK_MAX_PACKET_LEN];
    size_t size = mav_codec_write(&codec, 1, 1, message->msgid, message->payload64, frame);
    const uint8_t *at = frame;
    mavlink_message_t again;
    g_assert(mav_codec_read(&codec, &at, frame + size, &again));
    g_assert(memcmp(again.payload64, message->payload64,
                    mavlink_get_msg_entry(message->msgid)->max_msg_len) == 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size == 0)
        return 0;
    MavCodec codec = {0};
    if (data[0] & 1)
        mav_codec_set_key(&codec, key);
    mavlink_message_t message;
    for (const uint8_t *at = data + 1, *end = data + size; at < end;)
        if (mav_codec_read(&codec, &at, at + MIN(end - at, data[0] / 2 + 1), &message)) {
            if (data[0] & 1)
                assert_signed(&message);
            assert_survives_a_round_trip(&message);
        }
    return 0;
}
