// Warnings of what loads but is probably not what was meant. All of this does nothing unless the
// loader warns.
#pragma once

#include "scenario/load/builder.h"

// These note what is read and what is named, for warn_about_names.
void warnings_note_expression(Loader *loader, const JsonValue *json, const Expr *node);
void warnings_note_action(Loader *loader, const Object *object, const Action *action);
void warnings_note_mention(Loader *loader, MentionKind kind, const JsonValue *json, TextId name);
// `name` is 0 for the children of an action, and `stats` may be NULL.
void warnings_note_spawn(Loader *loader, const AgentType *type, TextId name,
                         const JsonValue *stats);
// A variable of the context's type is given a value during the run.
void warnings_note_set(Loader *loader, const Variable *variable);
// Takes every word of a query as a name that is read.
void warnings_note_text(Loader *loader, const char *text);
// Stats and keys that nothing reads, agents and teams that there are none of, and actions that
// somebody lacks a safeguard for.
void warn_about_names(Loader *loader);

// An action that the agent's body can only fail at.
void warn_about_body(Loader *loader, const Object *action);
// A service that is bound to send others a key that is unset.
void warn_about_service(Loader *loader, const JsonValue *json, const Service *service);
// Children that are never tried, and observers that never fire. The node is sound.
void warn_about_children(Loader *loader, const JsonValue *children, const Node *node);
// States that are never entered. `states` holds where each was written.
void warn_about_machine(Loader *loader, const Machine *machine, const JsonValue *const *states,
                        const JsonValue *transitions);
