reason.in_shards: "分片 {{.Shards}}：{{.Text}}"

reason.not_due: "未到执行时间（{{.Until}}）"
reason.retry: "将于 {{.Until}} 重试"
reason.queued: "排在运行 {{.Run}} 之后"
reason.no_worker: 没有可用的在线执行器
reason.handler: "没有在线执行器提供处理器 {{.Text}}{{if .Names}}；现有的处理器：{{.Names}}{{end}}"
reason.labels: "提供该处理器的在线执行器都没有标签 {{.Names}}"
reason.pinned: "指定的执行器均无法执行：{{.Names}}"
reason.slots: 正在等待空闲槽位
reason.reserved: 应用剩余的槽位已为快速任务保留
reason.app_limit: 应用的并发数已达到 max_running 上限
reason.busy: 所有执行器都已在运行该任务
reason.yielding: 补跑任务正在让行，实时运行优先
reason.starting: "已分派给执行器 {{.Text}}"

reason.error: "{{or .Text \"未给出错误信息\"}}"
reason.timeout: 运行时间超过了 timeout
reason.shutdown: 执行器已关闭
reason.worker_gone: "执行器 {{.Text}} 已失联，本次尝试可能已经执行"
reason.cancelled: "已被 {{.By}} 取消"
reason.replaced: "已被运行 {{.Run}} 取代"
reason.overlap: "运行 {{.Run}} 尚未结束"
reason.queue_full: 等待中的运行过多
reason.paused: "任务已被 {{.By}} 暂停"
reason.deleted: "任务已被 {{.By}} 删除"
reason.rescheduled: 任务补跑完成之前，调度计划已被修改
reason.no_leader: 到期时没有主调度器
reason.window: 已超出任务的 misfire_window
reason.parent: "触发条件未满足：{{.Names}} 的运行 {{.Run}} 结果为{{.Text}}"
reason.parent_absent: "触发条件未满足：未等到 {{.Names}} 的运行"
reason.deadline: 未能在 start_deadline 内开始
reason.restored: 到期时间在备份之后、恢复启动之前，可能已经执行
reason.in_backup: 在所恢复的备份中尚未结束，之后可能已经执行
