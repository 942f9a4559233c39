// What a method is, and the two uses of a table of them: routing a request by its name, and writing
// the OpenRPC document.
#pragma once

#include "server/rpc/call.h"
#include "json/fields.h"

// A kind of record that a method's notifications carry, and that no SQL view describes.
typedef struct {
    const char *kind;
    const char *help;
    const Field *fields;
} RecordSchema;

struct Method {
    const char *name;
    const char *summary;
    const Field *params; // NULL for none. A `world` among them is looked up before the first stage.
    const Field *results;        // the members of its result, all always present; NULL: any
    const RecordSchema *records; // ends with a zeroed one; may be NULL
    Next first;
    size_t state_size;
    void (*clean_up)(Call *call); // on the loop, however the call ends; may be NULL
    bool accepts_lost_world;      // one that a failed step has destroyed or set back
    bool runs_long;               // and so world.cancel ends it
    bool uncancellable;
    bool needs_no_token;
    // While a client's request is under way, its later ones wait. If one of those is of a method
    // that has this, and this says so, the request under way is cancelled.
    bool (*interrupts)(const JsonValue *params, const Client *client);
};

// In both, `methods` ends with NULL.
const Method *router_find(const Method *const *methods, const char *name, Fault *fault);
// Writes the OpenRPC document.
void router_describe(const Method *const *methods, Buffer *out);
