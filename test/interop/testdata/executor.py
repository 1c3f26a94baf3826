"""An application on pyxxl. Its arguments are the admin's URL, the app, the token and a port."""

import asyncio
import os
import sys

from pyxxl import ExecutorConfig, PyxxlRunner
from pyxxl.ctx import g

admin, app, token, port = sys.argv[1:]
runner = PyxxlRunner(
    ExecutorConfig(
        xxl_admin_baseurl=admin + "/api/",
        executor_app_name=app,
        access_token=token,
        executor_listen_host="127.0.0.1",
        executor_listen_port=int(port),
        dotenv_try=False,
    )
)


@runner.register(name="work")
async def work():
    run = g.xxl_run_data
    param = run.executorParams
    what = f"job {run.jobId} shard {run.broadcastIndex}/{run.broadcastTotal} {param}"
    with open("starts", "a", encoding="utf-8") as starts:
        print(param, file=starts)
    g.logger.info("began %s", what)
    if param == "fail":
        raise RuntimeError("it broke")
    while param.startswith("wait") and not os.path.exists(param):
        await asyncio.sleep(0.02)
    g.logger.info("ended %s", what)
    return what


runner.run_executor()
