// A job: JSON that is too long to write in one go, and so is written a little at a time between other work.
#pragma once

#include "epicycle/query.h"
#include "proto/json/value.h"

typedef enum ep_job_status {
    EP_JOB_GOING_ON,
    EP_JOB_DONE,
    EP_JOB_FAILED,
} ep_job_status;

/// The first member of whatever a job keeps.
typedef struct ep_job {
    /// Appends more, in a fraction of a millisecond as a rule.
    ep_job_status (*step)(struct ep_job *job, ep_world *world, ep_bytes *out, ep_error *error);
    ep_arena arena;      ///< Holds the job itself, and all that it keeps.
    size_t size;         ///< Of that, roughly.
    double effort;       ///< Seconds of search so far, from counts that are the same on any machine.
    uint64_t generation; ///< That of the definition which it points into. It must not be stepped under another.
} ep_job;

/// A zeroed job of `size` bytes in all.
void *ep_job_create(size_t size, ep_job_status (*step)(ep_job *job, ep_world *world, ep_bytes *out, ep_error *error));

/// It may be NULL.
void ep_job_free(ep_job *job);

/// Zeroed memory that lasts as long as the job.
void *ep_job_allocate(ep_job *job, size_t size);
/// NULL stays NULL.
const char *ep_job_keep_text(ep_job *job, const char *text);

/// The records of entities as they were at one moment. Reading one takes a twentieth of the time that writing it does.
typedef struct ep_record_list {
    ep_entity_info *entities;
    size_t count, capacity, written;
    size_t data_bytes;
} ep_record_list;

/// Makes room for so many more.
void ep_record_list_reserve(ep_record_list *list, ep_job *job, size_t more);

/// Reads an entity that exists into the list's room, with only the data that `viewer` may have. False, and nothing is
/// added, if a player's list already has all the data that it may.
bool ep_record_list_add(ep_record_list *list, ep_job *job, ep_world *world, ep_id id, const char *viewer);

/// Writes some more of the records, with commas between them. False once all are written.
bool ep_record_list_write(ep_record_list *list, ep_bytes *out);

/// With only the data, the plans and the target that `viewer` may have. NULL is an admin.
ep_entity_info ep_redacted(const ep_world *world, const char *viewer, ep_entity_info entity);
