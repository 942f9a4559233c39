#include "server/methods/methods.h"

#include "json/write.h"

extern const Method method_create, method_fork, method_reset, method_close, method_list;
extern const Method method_step, method_command, method_set_breakpoints, method_cancel;
extern const Method method_map, method_step_environment;
extern const Method method_play, method_pause;
extern const Method method_subscribe, method_unsubscribe;
extern const Method method_observe, method_describe, method_eval, method_path;
extern const Method method_why, method_sql, method_history;
extern const Method method_authenticate, method_info, method_shutdown;
extern const Method method_cancel_request, method_discover;

const Method *const methods[] = {
    &method_create,
    &method_step,
    &method_observe,
    &method_describe,
    &method_fork,
    &method_reset,
    &method_close,
    &method_list,
    &method_play,
    &method_pause,
    &method_command,
    &method_cancel,
    &method_subscribe,
    &method_unsubscribe,
    &method_set_breakpoints,
    &method_eval,
    &method_path,
    &method_map,
    &method_why,
    &method_sql,
    &method_history,
    &method_step_environment,
    &method_authenticate,
    &method_info,
    &method_shutdown,
    &method_cancel_request,
    &method_discover,
    NULL,
};

const Field method_state_results[] = {RESULT_STATE, {0}};

Next method_reply_with_state(Call *call)
{
    json_open(&call->result, '{');
    session_write_state(call->session, &call->result);
    json_close(&call->result, '}');
    return CALL_ENDS;
}
