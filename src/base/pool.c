#include "base/pool.h"

#include "base/conventions.h"
#include "base/memory.h"
#include "base/stop.h"

#include <pthread.h>
#include <sched.h>

struct Pool {
    pthread_mutex_t lock;
    pthread_cond_t offered, changed;
    PoolTask *task; /* offered and not yet taken, or null */
    void *argument;
    size_t offers; /* how many times it is still to be taken */
    size_t unfinished, started, limit;
    bool closing;
    Stop *stop; /* for the workers */
    Error failure;
    pthread_t threads[];
};

size_t pool_processor_count(void) {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (size_t)CPU_COUNT(&allowed) : 1;
}

/* Called and returns with the lock held. */
static void run_offered_task(Pool *pool) {
    PoolTask *task = pool->task;
    void *argument = pool->argument;
    if (--pool->offers == 0) {
        pool->task = NULL;
        pthread_cond_broadcast(&pool->changed);
    }
    pthread_mutex_unlock(&pool->lock);
    Error error = {0};
    Status status = task(argument, &error);
    pthread_mutex_lock(&pool->lock);
    if (status != STATUS_OK && pool->failure.status == STATUS_OK)
        error_replace(&pool->failure, status, "%s", error.message);
    pool->unfinished--;
    pthread_cond_broadcast(&pool->changed);
}

static void *work(void *argument) {
    Pool *pool = argument;
    Conventions before = conventions_adopt_locale();
    stop_adopt(pool->stop);
    pthread_mutex_lock(&pool->lock);
    while (pool->task || !pool->closing) {
        if (pool->task)
            run_offered_task(pool);
        else
            pthread_cond_wait(&pool->offered, &pool->lock);
    }
    pthread_mutex_unlock(&pool->lock);
    conventions_restore(&before);
    return NULL;
}

Status pool_create(size_t threads, Pool **pool, Error *error) {
    threads = size_min(size_max(threads, 1), CPU_SETSIZE);
    *pool = memory_allocate(1, sizeof(Pool) + threads * sizeof(pthread_t));
    if (!*pool)
        return error_memory(error);
    pthread_mutex_init(&(*pool)->lock, NULL);
    pthread_cond_init(&(*pool)->offered, NULL);
    pthread_cond_init(&(*pool)->changed, NULL);
    (*pool)->limit = threads;
    (*pool)->stop = stop_for_workers();
    return STATUS_OK;
}

static Status unlock_and_report(Pool *pool, Error *error) {
    Status status = pool->failure.status;
    if (status != STATUS_OK)
        *error = pool->failure;
    pthread_mutex_unlock(&pool->lock);
    return status;
}

Status pool_submit(Pool *pool, PoolTask *task, void *argument, Error *error) {
    pthread_mutex_lock(&pool->lock);
    if (pool->unfinished == pool->started && pool->started < pool->limit &&
        pthread_create(&pool->threads[pool->started], NULL, work, pool) == 0)
        pool->started++;
    while (pool->task || (pool->started > 0 && pool->unfinished == pool->started))
        pthread_cond_wait(&pool->changed, &pool->lock);
    pool->task = task;
    pool->argument = argument;
    pool->offers = 1;
    pool->unfinished++;
    if (pool->started > 0)
        pthread_cond_signal(&pool->offered);
    else
        run_offered_task(pool);
    return unlock_and_report(pool, error);
}

Status pool_wait(Pool *pool, Error *error) {
    pthread_mutex_lock(&pool->lock);
    while (pool->unfinished > 0)
        pthread_cond_wait(&pool->changed, &pool->lock);
    return unlock_and_report(pool, error);
}

void pool_destroy(Pool *pool) {
    if (!pool)
        return;
    pthread_mutex_lock(&pool->lock);
    pool->closing = true;
    pthread_cond_broadcast(&pool->offered);
    pthread_mutex_unlock(&pool->lock);
    for (size_t i = 0; i < pool->started; i++)
        pthread_join(pool->threads[i], NULL);
    pthread_cond_destroy(&pool->changed);
    pthread_cond_destroy(&pool->offered);
    pthread_mutex_destroy(&pool->lock);
    memory_free(pool);
}

static void offer(Pool *pool, size_t copies, size_t threads, PoolTask *task, void *argument) {
    pthread_mutex_lock(&pool->lock);
    while (pool->started < size_min(threads, pool->limit) &&
           pthread_create(&pool->threads[pool->started], NULL, work, pool) == 0)
        pool->started++;
    pool->task = task;
    pool->argument = argument;
    pool->offers = pool->unfinished = copies;
    if (threads > 0)
        pthread_cond_broadcast(&pool->offered);
    pthread_mutex_unlock(&pool->lock);
}

void pool_offer(Pool *pool, size_t copies, PoolTask *task, void *argument) {
    offer(pool, size_max(copies, 1), size_max(copies, 1), task, argument);
}

Status pool_join(Pool *pool, Error *error) {
    pthread_mutex_lock(&pool->lock);
    while (pool->task)
        run_offered_task(pool);
    pthread_mutex_unlock(&pool->lock);
    return pool_wait(pool, error);
}

Status pool_share(Pool *pool, size_t copies, PoolTask *task, void *argument, Error *error) {
    copies = size_max(copies, 1);
    offer(pool, copies, size_min(copies, pool->limit) - 1, task, argument);
    return pool_join(pool, error);
}

Status pool_run(size_t copies, PoolTask *task, void *argument, Error *error) {
    Pool *pool;
    TRY(pool_create(copies, &pool, error));
    Status status = pool_share(pool, copies, task, argument, error);
    pool_destroy(pool);
    return status;
}
