/* The data in a page: a line of JSON, then the bytes that it describes, deflated as one and written
 * in base 64. So no name from the scene ever stands in the HTML. page/payload.js reads it back. */
#pragma once

#include "base/color.h"
#include "io/files/json.h"
#include "io/files/output.h"

/* A failure is remembered in the context, and makes later additions do nothing. */
typedef struct {
    kiln_context *ctx;
    kiln_json json;
    uint8_t *bytes;
    size_t size;
} kiln_payload;

void kiln_payload_bytes(kiln_payload *payload, const void *bytes, size_t size);

/* Seven bits to a byte, lowest first, after 0, -1, 1, -2... have been numbered 0, 1, 2, 3... */
void kiln_payload_integer(kiln_payload *payload, int64_t value);

/* Adds the step from *last to `value`, rounded, which becomes *last. */
void kiln_payload_step(kiln_payload *payload, double value, int64_t *last);

/* Three columns of steps: green, then red and blue less green, all in 128ths of an octave. */
void kiln_payload_light(kiln_payload *payload, const kiln_rgb *values, size_t count);

/* As kiln_json_numbers. */
void kiln_payload_rgb(kiln_payload *payload, cJSON *parent, const char *key, kiln_rgb value);

bool kiln_payload_write(const kiln_payload *payload, kiln_output *file, const char *path);
void kiln_payload_free(kiln_payload *payload);
