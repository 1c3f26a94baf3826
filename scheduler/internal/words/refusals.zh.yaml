'"/" must be followed by a whole number, as in */5':
  '“/” 后面应为整数，例如 */5'
'"?" can only be the whole day of month (field 4) or weekday (field 6); if the expression starts with the minute, as on AWS, put "0 " in front':
  '“?” 只能单独用于日（第 4 个字段）或星期（第 6 个字段）；如果表达式从分钟开始，请在前面加上 “0 ”'
'# is followed by 1 to 5, as in FRI#3 for the third Friday':
  '# 后面应为 1 到 5，例如 FRI#3 表示第三个周五'
'%.140q does not name a job: write APP/JOB, such as billing/extract':
  '$1 不是任务名：请写成 应用/任务，例如 billing/extract'
'%.140s signs in at the provider, and has no password here':
  '$1 通过单点登录，在这里没有密码'
'%.40q is ambiguous, as countries order day and month differently: write year, month, day, such as 2027-03-01':
  '$1 有歧义：请按年、月、日书写，例如 2027-03-01'
'%.40q is not a date: write a real one, such as 2027-03-01':
  '$1 不是有效的日期，例如应写成 2027-03-01'
'%.40q is not a range of hours: write two different times, such as 12:00-13:00 or 22:00-06:00':
  '$1 不是有效的时段：请写两个不同的时刻，例如 22:00-06:00'
'%.40q is not a time of day: write hours and minutes, such as 05:00, or off':
  '$1 不是有效的时刻：请写时和分，例如 05:00，或写 off'
'%.40q is not a time: write it like 2030-01-02 or 2030-01-02T15:04:05+08:00':
  '$1 不是有效的时间：请写成 2030-01-02 或 2030-01-02T15:04:05+08:00'
'%.40q is not a weekday: write MON, TUE, WED, THU, FRI, SAT or SUN; for no weekend, give an empty list':
  '$1 不是星期：请写 MON、TUE、WED、THU、FRI、SAT 或 SUN'
'%.40s is not valid here; %s':
  '${t1} 在此处无效；${t2}'
'%.60q is not one date or range: write 2027-01-01 or 2027-02-06..2027-02-12, and then any name':
  '$1 不是日期或日期范围：请写成 2027-01-01 或 2027-02-06..2027-02-12，后面可以加名称'
'%.80q begins or ends with a blank: remove it':
  '$1 的开头或结尾有空格，请删除'
'%.80q has a colon, which is kept for built-in handlers: rename it, or use script, command or http':
  '$1 含有冒号，冒号仅供内置处理器使用：请改名，或改用脚本、命令或 HTTP 请求'
'%.80q is neither an address nor a domain: write ops@example.com or @example.com':
  '$1 既不是邮箱也不是域名：请写成 ops@example.com 或 @example.com'
'%.80q is not a valid name: use only A-Z, a-z, digits, - and _ (free text goes in the title)':
  '$1 不是有效的名称：只能使用字母、数字、- 和 _（中文等文字请写在标题中）'
'%.80q is not an e-mail address, or is listed twice: write bare addresses, such as ops@example.com':
  '$1 不是邮箱地址，或有重复：请只写地址，例如 ops@example.com'
'%.80q is not an e-mail address: write one bare address, such as jetjob@example.com':
  '$1 不是邮箱地址：请只写一个地址，例如 jetjob@example.com'
'%.80q is not an e-mail address: write one bare address, such as ops@example.com':
  '$1 不是邮箱地址：请只写地址，例如 ops@example.com'
'%.80q is not known: use one of %s':
  '无法识别 $1：可选值为 $2'
'%d is not an HTTP status: use 100 to 599':
  '$1 不是 HTTP 状态码：请使用 100 到 599'
'%d is out of range: use %d to %d':
  '$1 超出范围：请使用 $2 到 $3'
'%q is listed twice: remove one':
  '$1 重复了，请删除一个'
'%q is not a time zone: use an IANA name such as Asia/Shanghai':
  '$1 不是时区：请使用 IANA 名称，例如 Asia/Shanghai'
'%s %.40q: %w':
  '${t1} $2：${t3}'
'%s has dependants (%s): delete them or change their `after` first':
  '$1 有下游任务（$2）：请先删除它们或修改其依赖'
'%s is before %s: put the first day first':
  '$1 早于 $2：请把较早的日期写在前面'
'%s is out of range: use %s to %s, or 0s for off':
  '$1 超出范围：请使用 $2 到 $3，或填 0s 表示关闭'
'%s is out of range: use a positive duration of at most %s':
  '$1 超出范围：时长须为正数，且不超过 $2'
'%s is out of range: use up to %s':
  '$1 超出范围：最多为 $2'
'@every needs a duration in h, m or s, as in @every 90s or @every 1h30m, not %.40q':
  '@every 后面应为以 h、m 或 s 为单位的时长，例如 @every 90s，而不是 $1'
'a day of month beside a weekday is ambiguous in six fields, as some schedulers need both to match and others either; set one of them to "*"':
  '6 个字段时同时指定日和星期会有歧义；请将其中一个设为 “*”'
'a job cannot follow itself: to repeat it, use schedule.fixed_delay':
  '任务不能依赖自身：如需循环运行，请使用固定延迟'
'a number is ambiguous in six fields without "?", as 1 is Monday in crontab and Sunday in Quartz; use names, as in MON-FRI':
  '6 个字段且没有 “?” 时，用数字表示星期会有歧义（1 在 crontab 中是周一，在 Quartz 中是周日）；请使用名称，例如 MON-FRI'
'a value is missing; %s':
  '缺少取值；${t1}'
'admin stands for the admin token: use the person''s own name':
  'admin 代表管理员令牌：请使用本人的用户名'
'an API token cannot do this: sign in, or use the admin token':
  'API 令牌不能执行此操作：请用账号登录，或使用管理员令牌'
'an interval under 24h fires on every working day anyway, so there is nothing to move: remove on_excluded':
  '间隔小于 24 小时的任务在每个工作日都会触发，无需顺延：请选择跳过'
'app %s already exists':
  '应用 $1 已存在'
'app %s is at revision %d, not %d: read it again and redo your change':
  '应用 $1 已被修改（当前版本 $2，而非 $3）：请重新加载后再修改'
'app %s may hold %d submitted runs or %d MiB of their parameters, and has %d with %d MiB: let its workers catch up, then try again':
  '应用 $1 最多容纳 $2 个已提交的运行或 $3 MiB 参数，现有 $4 个、$5 MiB：请等执行器处理完再试'
'calendar %s is at revision %d, not %d: read it again and redo your change':
  '日历 $1 已存在或已被修改（当前版本 $2，而非 $3）：请重新加载后再修改'
'calendar %s is used by %s: change their schedules or delete them first':
  '日历 $1 正被 $2 使用：请先修改这些任务的调度计划或删除它们'
'calendar %s is used by a backfill of %s: wait for it, or cancel it':
  '日历 $1 正被 $2 的补跑使用：请等待其结束或取消它'
'cannot go with route broadcast, which makes one shard for each worker: remove one of them':
  '不能与分片广播同时使用，后者会为每个执行器生成一个分片'
'cannot go with working_day, which is never an excluded day: remove one of them':
  '不能与“每月第几个工作日”同时使用'
'covers the whole day: leave some time open':
  '覆盖了一整天：请留出工作时间'
'day of month':
  '日'
'expected 5 fields (minute, hour, day of month, month, weekday), or 6 or 7 with seconds first, but found %d; "0 9 * * *" is daily at 09:00':
  '应为 5 个字段（分、时、日、月、星期），或以秒开头的 6 至 7 个字段，但找到了 $1 个；例如 “0 9 * * *” 表示每天 09:00'
'five fields with "?" may be a Quartz expression that has lost a field; add the missing one (Quartz starts with seconds), or write "*" for "?" if the first field is the minute':
  '带 “?” 的 5 个字段可能是少了一个字段的 Quartz 表达式；请补全（Quartz 从秒开始），如果第一个字段是分钟，请把 “?” 改为 “*”'
'flow %d has just moved on: look at it again':
  '工作流 $1 的状态刚刚变化，请重新查看'
'flow %d has no failed step to resume from':
  '工作流 $1 没有可以继续的失败步骤'
'flow %d has no run that is waiting or running':
  '工作流 $1 没有等待中或运行中的步骤'
'goes with mail.username: give both or neither, and give the password again when the server, its security or the user changes':
  '密码须与用户名同时填写；修改服务器、加密方式或用户名后，需要重新填写密码'
'has %d characters, and the limit is %d: shorten it':
  '共 $1 个字符，上限为 $2，请缩短'
'has %d entries, and the limit is %d: remove some':
  '共 $1 项，上限为 $2，请删除一些'
'has a line break or another control character: write it as one plain line':
  '含有换行或其他控制字符：请写成一行'
'has an empty name: fill it in or remove it':
  '有名称为空：请填写或删除'
'has an invalid header name: use up to %d letters, digits and -, such as Content-Type':
  '请求头名称无效：最多 $1 个字母、数字或 -，例如 Content-Type'
'hour':
  '小时'
'is %d bytes long, and the limit is %d: shorten it':
  '长度为 $1 字节，上限为 $2，请缩短'
'is %d bytes of JSON, and the limit is %d KiB: store the data elsewhere and pass a reference':
  'JSON 共 $1 字节，上限为 $2 KiB：请将数据存放在别处，只传递引用'
'is before schedule.start: make it later':
  '早于开始时间，请改晚一些'
'is empty, and so is mail.allow: name the recipients, or the addresses that jobs may add':
  '请填写收件人，或允许任务添加的收件人'
'is empty: put the script''s text here':
  '请填写脚本内容'
'is missing, and the handler requires it':
  '处理器要求提供此参数'
'is not an HTTP address: write it in full, such as https://example.com/hook':
  '不是 HTTP 地址：请写完整，例如 https://example.com/hook'
'is not the name of an environment variable: use up to %d letters, digits and _, such as DB_PASSWORD':
  '不是有效的环境变量名：最多 $1 个字母、数字或 _，例如 DB_PASSWORD'
'is not your password':
  '密码不正确'
'is outside schedule.start and schedule.end, so the job would never run: remove those':
  '不在开始时间和结束时间之内，任务将永远不会运行'
'is required with on_excluded or working_day: name the calendar that says which days are working days':
  '请指定日历，用来确定哪些日子是工作日'
'is required: say what the token may do, as in billing:operator':
  '请填写令牌的权限，例如 billing:operator'
'is required: say why the run counts as succeeded':
  '请说明将其视为成功的原因'
'is required: use letters, digits, - and _':
  '必填：可使用字母、数字、- 和 _'
'is shorter than retry.delay: make it %s or more':
  '短于首次重试间隔：请填 $1 或更长'
'is the same header as %s: keep one':
  '与 $1 是同一个请求头，请只保留一个'
'job %s had no due time in that range, of which only the past counts':
  '任务 $1 在该范围内没有已过去的到期时间'
'job %s has %d backfills under way: wait for one, or cancel it':
  '任务 $1 已有 $2 个补跑在进行：请等待或取消其中之一'
'job %s has no cron or every schedule, so it has no past due times: trigger it with a time instead':
  '任务 $1 不是按 Cron 或固定频率调度的，没有可补跑的到期时间'
'job %s is at revision %d, not %d: read it again and redo your change':
  '任务 $1 已被修改（当前版本 $2，而非 $3）：请重新加载后再试'
'leaves no working day: remove a weekday, or list dates under working':
  '没有留下任何工作日：请减少周末，或添加调休工作日'
'makes a cycle: %s':
  '形成了循环依赖：$1'
'makes one shard for each item: remove shards, and choose another route than broadcast':
  '会为每一项生成一个分片：请清空分片数，且不要使用分片广播'
'minute':
  '分钟'
'month':
  '月'
'must be 1 to 64 lower-case letters, digits and . _ - + @, and start with a letter or a digit':
  '须为 1 到 64 个小写字母、数字或 . _ - + @，且以字母或数字开头'
'must be HOST:PORT, such as smtp.example.com:587':
  '格式应为 主机:端口，例如 smtp.example.com:587'
'must be a URL that starts with https:// or http://, of at most %d bytes':
  '应为以 https:// 或 http:// 开头的 URL，最长 $1 字节'
'must have at least %d characters and at most %d bytes':
  '至少 $1 个字符，最多 $2 字节'
'names %d jobs: name from 1 to %d parents, as APP/JOB':
  '填写了 $1 个任务：请填写 1 到 $2 个上游任务，格式为 应用/任务'
'names that begin with JETJOB_ are the worker''s own: choose another':
  '以 JETJOB_ 开头的名称由执行器保留，请换一个'
'no live worker has the name or id %q':
  '没有名称或 ID 为 $1 的在线执行器'
'only Quartz expressions (with "?") have ranges that wrap around; write %d-%d,%d-%d':
  '只有 Quartz 表达式（带 “?”）支持回绕的范围；请写成 $1-$2,$3-$4'
'only one of day of month and weekday can be "?"; set the other to "*"':
  '日和星期中只能有一个是 “?”；请将另一个设为 “*”'
'record %d is only a summary, or stands for several due times, so it cannot be marked':
  '记录 $1 只是摘要，或代表多次到期，无法标记'
'run %d has already been run again in its flow':
  '运行 $1 已在其工作流中重跑过'
'run %d has already ended: its status is %s':
  '运行 $1 已经结束，状态为 $2'
'run %d has already succeeded':
  '运行 $1 已经成功'
'run %d has not ended: wait for that, or cancel it':
  '运行 $1 尚未结束：请等待或取消它'
'second':
  '秒'
'seven fields are Quartz, which needs "?" as either the day of month or the weekday':
  '7 个字段是 Quartz 格式，日或星期中须有一个是 “?”'
'takes the list that one parent returns on success: name one parent, and remove after.on':
  '需要使用单个上游成功时返回的列表：请只填一个上游，且结果须为成功'
'the distance from the last day is at most 30, as in L-30':
  '距月末最多 30 天，即 L-30'
'the handler takes %s, not %s':
  '处理器需要 $1，而不是 $2'
'the interval %s is out of range: use %s to %s':
  '间隔 $1 超出范围：请使用 $2 到 $3'
'the job has nothing to run: set one of handler, script, command and http':
  '任务没有可运行的内容：请填写处理器、脚本、命令或 HTTP 请求'
'the job of run %d has been deleted':
  '运行 $1 所属的任务已被删除'
'the mark W follows a single day, as in 15W or LW':
  'W 只能跟在单个日期之后，例如 15W 或 LW'
'the marks L and # go with a single weekday, as in FRIL or FRI#3; use one job for each':
  'L 和 # 只能用于单个星期，例如 FRIL 或 FRI#3；如有多个，请分别建任务'
'the marks L, W and # need the Quartz form, with seconds first and "?" in the other day field, as in "0 0 18 L * ?"':
  'L、W 和 # 只能用于 Quartz 格式：以秒开头，且另一个日期字段为 “?”，例如 “0 0 18 L * ?”'
'the range has %d due times, and the limit is %d: split it':
  '该范围内有 $1 次到期，上限为 $2：请拆分'
'the range runs backwards; put the earlier year first':
  '范围颠倒了；请把较早的年份写在前面'
'the roles of %s follow their groups: change those at the provider, or disable the user here':
  '$1 的角色由其所属的组决定：请在身份提供方修改，或在这里停用该用户'
'the step is at most %d, because it starts again with each larger unit; for a longer interval use @every, as in @every 90m':
  '步长最大为 $1；更长的间隔请使用固定频率'
'the step must be 1 or more':
  '步长至少为 1'
'there is no app %s':
  '应用 $1 不存在'
'there is no app %s: create it first':
  '应用 $1 不存在，请先创建'
'there is no calendar %s':
  '日历 $1 不存在'
'there is no calendar %s: create it first, or in the same apply':
  '日历 $1 不存在，请先创建'
'there is no job %s for %s to run after: create it first, or in the same apply':
  '$2 的上游任务 $1 不存在，请先创建'
'there is no job %s':
  '任务 $1 不存在'
'there is no run %d in the apps that you may see':
  '在你可见的应用中没有运行 $1'
'this is for administrators, and %s is not one':
  '仅限管理员，而 $1 不是管理员'
'this needs the role %s in app %.80q, which %s lacks':
  '需要应用 $2 的 $1 角色，而 $3 没有'
'this needs the role %s in every app, which %s lacks: name an app':
  '需要所有应用的 $1 角色，而 $2 没有：请指定一个应用'
'this needs the role %s in the flow''s apps, which %s lacks':
  '需要工作流涉及的各应用的 $1 角色，而 $2 没有'
'time zone %q would differ from server to server; name one, such as Europe/Berlin or UTC':
  '时区 $1 会因服务器而异；请写明时区，例如 Asia/Shanghai 或 UTC'
'too many attempts to sign in: try again in %s':
  '登录尝试次数过多，请在 $1 后重试'
'unknown descriptor %.40q; use @hourly, @daily, @weekly, @monthly, @yearly or @every with a duration':
  '无法识别 $1；请使用 @hourly、@daily、@weekly、@monthly、@yearly，或 @every 加时长'
'unknown time zone %.64q; use an IANA name such as Asia/Shanghai, America/New_York or UTC':
  '未知的时区 $1；请使用 IANA 名称，例如 Asia/Shanghai 或 UTC'
'use %d to %d':
  '请使用 $1 到 $2'
'user %s already exists':
  '用户 $1 已存在'
'weekday':
  '星期'
'would never fire, as no time to come matches it (%s): check its dates':
  '今后没有符合条件的时间，任务将永远不会触发：请检查日期'
'year':
  '年'
