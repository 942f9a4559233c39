// Warnings of what loads but is probably not what was meant. All of this does nothing unless the
// loader warns.
#pragma once

#include "scenario/load/draft.h"

// These note what is read and what is named, for slips_check_names.
void slips_note_expression(Loader *loader, const JsonValue *json, const Expr *node);
void slips_note_action(Loader *loader, const Object *object, const Action *action);
void slips_note_mention(Loader *loader, MentionKind kind, const JsonValue *json, TextId name);
// Takes every word of a query as a name that is read.
void slips_note_text(Loader *loader, const char *text);
// Stats and keys that nothing reads, and agents and teams that there are none of.
void slips_check_names(Loader *loader);

// An action that the agent's body can only fail at.
void slips_check_body(Loader *loader, const Object *action);
// Children that are never tried, and observers that never fire. The node is sound.
void slips_check_children(Loader *loader, const JsonValue *children, const Node *node);
// States that are never entered. `states` holds where each was written.
void slips_check_machine(Loader *loader, const Machine *machine, const JsonValue *const *states,
                         const JsonValue *transitions);
