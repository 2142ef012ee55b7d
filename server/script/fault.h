// How a run of a script can end badly.
#pragma once

typedef enum ep_fault_kind {
    EP_FAULT_NONE,
    EP_FAULT_ERROR,
    EP_FAULT_BUDGET,  ///< It ran out of steps or of memory, or started a chain of handlers that did.
    EP_FAULT_REFUSAL, ///< It called `refuse`, whose text is the message.
} ep_fault_kind;

/// Both texts are valid UTF-8.
typedef struct ep_fault {
    ep_fault_kind kind;
    char message[384];    ///< One line, which starts with the file and the line.
    char traceback[1024]; ///< One line for each call, the innermost first.
} ep_fault;
