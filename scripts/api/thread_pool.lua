local api = require "generator.dsl"

local context = { "void* userContext", "The pool.", host = true }

return api.topic {
  "Threads for a host that has no task system of its own.",

  api.opaque { "m3ThreadPool", "Threads that run the tasks of any number of worlds." },
  api.call { "m3CreateThreadPool", "Starts the threads, or sets the pool to null.",
    returns = "m3Result",
    { "int32_t workerCount", "The thread that steps is one of them.",
      min = 1, max = "M3_MAX_WORKERS" },
    { "m3ThreadPool** pool" },
  },
  api.call { "m3DestroyThreadPool", "Ends the threads. No step may be using them.",
    returns = "void", { "m3ThreadPool* pool", host = true },
  },
  api.call { "m3ThreadPool_EnqueueTask", "For a world def's enqueueTask.", returns = "void*",
    { "m3TaskFn* task", host = true }, { "void* taskContext", host = true }, context,
  },
  api.call { "m3ThreadPool_FinishTask", "For a world def's finishTask.", returns = "void",
    { "void* handle", host = true }, context,
  },
}
