// The table of methods. A request's params are checked against it, and the OpenRPC document is
// written from it. A new method is one Method, and one row in method.c.
#pragma once

#include "server/call.h"
#include "server/params.h"

struct Method {
    const char *name;
    const char *summary;
    const Param *params; // NULL for none. A `world` among them is looked up before the first stage.
    const Param *results; // the members of its result, all always present; NULL: any
    Next first;
    size_t state_size;
    void (*clean_up)(Call *call); // on the loop, however the call ends; may be NULL
    bool accepts_lost_world;      // one that a failed step has destroyed
    bool runs_long;               // and so world.cancel ends it
    bool uncancellable;
    bool needs_no_token;
    // While a client's request is under way, its later ones wait. If one of those is of a method
    // that has this, and this says so, the request under way is cancelled.
    bool (*interrupts)(const JsonValue *params, const Client *client);
};

// Ends with NULL.
extern const Method *const methods[];

const Method *method_find(const char *name, Fault *fault);
// The OpenRPC document.
void methods_describe(Buffer *out);

// clang-format off
#define PARAM_WORLD {"world", IS_WHOLE, "The world's number", .required = true}
#define RESULT_STATE \
    {"world", IS_WHOLE, "The world's number"}, \
    {"tick", IS_WHOLE, "The tick at which it stands"}, \
    {"hash", IS_TEXT, "That tick's hash, as 16 hex digits"}
// clang-format on

// Only what RESULT_STATE lists, and a last stage that gives it.
extern const Param method_state_results[];
Next method_reply_with_state(Call *call);
