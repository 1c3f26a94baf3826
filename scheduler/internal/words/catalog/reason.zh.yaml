reason.in_shards: "分片 {{.Shards}}：{{.Text}}"

reason.not_due: "未到计划时间（{{.Until}}）"
reason.retry: "将于 {{.Until}} 重试"
reason.queued: "排在运行 {{.Run}} 之后"
reason.no_worker: 没有可用的在线执行器
reason.handler: "没有在线执行器提供处理器 {{.Text}}{{if .Names}}；现有的处理器：{{.Names}}{{end}}"
reason.labels: "提供该处理器的在线执行器都没有标签 {{.Names}}"
reason.pinned: "指定的执行器均无法执行：{{.Names}}"
reason.slots: 正在等待空闲槽位
reason.reserved: 应用剩余的槽位已为快速任务保留
reason.app_limit: "应用已达到最大并发尝试数（max_running）"
reason.busy: 所有执行器都已在运行该任务
reason.yielding: "补跑正在等待，任务的常规运行优先"
reason.starting: "已分派给执行器 {{.Text}}"

reason.error: "{{or .Text \"未给出错误信息\"}}"
reason.timeout: "超过了任务的超时时间"
reason.shutdown: 执行器已关闭
reason.worker_gone: "执行器 {{.Text}} 已失联，本次尝试可能已经执行"
reason.cancelled: "已被 {{.By}} 取消"
reason.replaced: "已被运行 {{.Run}} 取代"
reason.overlap: "运行 {{.Run}} 尚未结束"
reason.queue_full: 等待中的运行过多
reason.paused: "任务已被 {{.By}} 暂停"
reason.deleted: "任务已被 {{.By}} 删除"
reason.rescheduled: "补触发尚未完成，调度计划就已被修改"
reason.no_leader: "到达计划时间时没有主调度器"
reason.window: "已超出任务的补触发时间窗口"
reason.parent: "触发条件未满足：{{.Names}} 的运行 {{.Run}} 结果为{{.Text}}"
reason.parent_absent: "触发条件未满足：未等到 {{.Names}} 的运行"
reason.deadline: "未能在启动期限内开始"
reason.restored: "计划时间在备份之后、恢复启动之前，可能已经执行"
reason.in_backup: "在用于恢复的备份中尚未结束，之后可能已经执行"
