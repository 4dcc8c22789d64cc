# A local run starts no more GPU jobs than there are GPUs, unless `--resources gpu=N` says so.


def limit_gpu_jobs():
    if not workflow.is_main_process or "gpu" in workflow.global_resources:
        return
    if gpus := launcher_module("gpus.py")["count_gpus"]():
        workflow.register_resource("gpu", gpus)
        # The executor is not known yet. A local scope keeps the limit off a cluster's jobs.
        workflow.resourcescope(gpu="local")


limit_gpu_jobs()
