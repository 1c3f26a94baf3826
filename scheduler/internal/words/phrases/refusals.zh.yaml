# Whole messages: refusals, and the problems of the scheduler and of alert channels.
# A field is called by its label in the console, not by its name in a job file.
'"/" must be followed by a whole number, as in */5':
  '“/”后面应为整数，例如 */5'
'"?" can only be the whole day of month (field 4) or weekday (field 6); if the expression starts with the minute, as on AWS, put "0 " in front':
  '“?”只能单独用于日（第 4 个字段）或星期（第 6 个字段）；如果表达式从分钟开始，请在前面加上“0”'
'# is followed by 1 to 5, as in FRI#3 for the third Friday':
  '# 后面应为 1 到 5，例如 FRI#3 表示第三个周五'
'%.140q does not name a job: write APP/JOB, such as billing/extract':
  '$1 不是有效的任务名：请写成“应用/任务”，例如 billing/extract'
'%.140s signs in at the provider, and has no password here':
  '$1 使用单点登录，没有本地密码'
'%.20q is not a step: write an offset such as -1d (in s, m, h, d, w, mo or y, up to 9999), or start of or end of and then hour, day, week, month, quarter or year; a format goes after |':
  '$1 不是有效的时间运算：请写偏移量，例如 -1d（单位为 s、m、h、d、w、mo 或 y，最大 9999），或在 start of、end of 之后加上 hour、day、week、month、quarter 或 year；格式请写在 | 之后'
'%.20q is not part of a format: use YYYY, MM, DD, HH, mm, ss, SSS, Z or unix, the signs - _ / : . , + = and blanks, and put words in [brackets]':
  '时间格式中不能使用 $1：可用 YYYY、MM、DD、HH、mm、ss、SSS、Z、unix，以及符号 - _ / : . , + = 和空格，其他文字请放在 [方括号] 中'
'%.40q has no date that can be read: write it in full, such as 2027-03-01 (in a spreadsheet, give the column that format), or begin the line with #':
  '$1 中没有可识别的日期：请写完整，例如 2027-03-01（在表格软件中，请将该列设为此格式），或在行首加 # 注释掉'
'%.40q is ambiguous, as countries order day and month differently: write year, month, day, such as 2027-03-01':
  '无法确定 $1 中日和月的顺序：请按年、月、日书写，例如 2027-03-01'
'%.40q is not a date: write a real one, such as 2027-03-01':
  '$1 不是有效的日期：应形如 2027-03-01'
'%.40q is not a range of hours: write two different times, such as 12:00-13:00 or 22:00-06:00':
  '$1 不是有效的时段：请写两个不同的时刻，例如 22:00-06:00'
'%.40q is not a time of day: write hours and minutes, such as 05:00, or off':
  '$1 不是有效的时刻：请写时和分，例如 05:00，或写 off'
'%.40q is not a time: write it like 2030-01-02 or 2030-01-02T15:04:05+08:00':
  '$1 不是有效的时间：请写成 2030-01-02 或 2030-01-02T15:04:05+08:00'
'%.40q is not a weekday: write MON, TUE, WED, THU, FRI, SAT or SUN; for no weekend, give an empty list':
  '$1 不是有效的星期：请写 MON、TUE、WED、THU、FRI、SAT 或 SUN；没有周末则留空'
'%.40q is not a whole day: write the date alone, such as 2027-03-01':
  '$1 带有时刻：请只写日期，例如 2027-03-01'
'%.40q is not an iCalendar date: write one such as 20270101':
  '$1 不是有效的 iCalendar 日期：应形如 20270101'
'%.40q is not known: use any of %v':
  '无法识别 $1：可选值为 $2'
'%.40q is not known: use email, webhook, slack, dingtalk, feishu or wecom':
  '无法识别 $1：可选值为 email、webhook、slack、dingtalk、feishu、wecom'
'%.40q is not known: use en or zh':
  '无法识别 $1：可选值为 en、zh'
'%.40q is not known: use starttls, tls or none':
  '无法识别 $1：可选值为 starttls、tls、none'
'%.40s is not valid here; %s':
  '$1 在此处无效，${p2}'
'%.60q is not one date or range: write 2027-01-01 or 2027-02-06..2027-02-12, and then any name':
  '$1 不是日期或日期范围：请写成 2027-01-01 或 2027-02-06..2027-02-12，后面可以加名称'
'%.80q begins or ends with a blank: remove it':
  '$1 的开头或结尾有空格：请删除'
'%.80q has a colon, which is kept for built-in handlers: rename it, or use script, command or http':
  '$1 含有冒号，冒号仅供内置处理器使用：请改名，或改用脚本、命令或 HTTP 请求'
'%.80q is neither an address nor a domain: write ops@example.com or @example.com':
  '$1 既不是邮箱也不是域名：请写成 ops@example.com 或 @example.com'
'%.80q is not a role: write admin, or APP:viewer, APP:operator or APP:editor, where APP may be *':
  '$1 不是有效的角色：请填写 admin、应用:viewer、应用:operator 或 应用:editor，应用可以写 *'
'%.80q is not a valid name: use only A-Z, a-z, digits, - and _ (free text goes in the title)':
  '$1 不是有效的名称：只能使用字母、数字、- 和 _（中文等文字请写在标题中）'
'%.80q is not an e-mail address, or is listed twice: write bare addresses, such as ops@example.com':
  '$1 不是邮箱地址，或有重复：请只写地址，例如 ops@example.com'
'%.80q is not an e-mail address: write one bare address, such as jetjob@example.com':
  '$1 不是邮箱地址：请只写一个地址，例如 jetjob@example.com'
'%.80q is not an e-mail address: write one bare address, such as ops@example.com':
  '$1 不是邮箱地址：请只写地址，例如 ops@example.com'
'%.80q is not known: use one of %s':
  '无法识别 $1：可选值为 ${p2}'
'%d is not an HTTP status: use 100 to 599':
  '$1 不是有效的 HTTP 状态码：应在 100 到 599 之间'
'%d is out of range: it cannot be negative':
  '$1 超出范围：不能为负数'
'%d is out of range: use %d to %d':
  '$1 超出范围：应在 $2 到 $3 之间'
'%d is out of range: use 1 to %d':
  '$1 超出范围：应在 1 到 $2 之间'
'%d is out of range: use 1 to %d, and the cursor for more':
  '$1 超出范围：应在 1 到 $2 之间，更多内容请翻页查看'
'%d runs were removed, but not the logs, so purge again: %v':
  '已删除 $1 条运行记录，但日志未能删除，请再清理一次：${t2}'
'%q does not name a job: write APP/JOB, such as billing/settle':
  '$1 不是有效的任务名：请写成“应用/任务”，例如 billing/settle'
'%q is ambiguous, as countries order day and month differently: write year, month, day, such as 2027-03-01, or set the date order to dmy or mdy':
  '无法确定 $1 中日和月的顺序：请按年、月、日书写，例如 2027-03-01，或在“日期顺序”中选择 dmy 或 mdy'
'%q is listed twice: remove one':
  '$1 重复：请删除一个'
'%q is not a duration: write a number and a unit, such as 30s, 10m or 1h30m':
  '$1 不是有效的时长：请填写数字和单位，例如 30s、10m 或 1h30m'
'%q is not a time zone: use an IANA name such as Asia/Shanghai':
  '$1 不是有效的时区：请使用 IANA 名称，例如 Asia/Shanghai'
'%s %.40q: %w':
  '${p1} $2：${t3}'
'%s did not answer in time':
  '$1 响应超时'
'%s has %d API tokens, which is the limit: revoke some':
  '$1 已有 $2 个 API 令牌，达到上限：请先吊销一些'
'%s has dependants (%s): delete them or change their `after` first':
  '$1 有下游任务（${p2}）：请先删除这些任务，或修改其依赖'
'%s is before %s: put the first day first':
  '$1 早于 $2：请把较早的日期写在前面'
'%s is defined twice: remove one':
  '$1 重复定义：请删除其中一个'
'%s is defined twice: remove or rename one':
  '$1 重复定义：请删除其中一个，或将其改名'
'%s is not a whole number of minutes':
  '$1 不是整分钟数'
'%s is out of range: use %s to %s, or 0s for off':
  '$1 超出范围：应在 $2 到 $3 之间，或填 0s 表示关闭'
'%s is out of range: use a positive duration of at most %s':
  '$1 超出范围：时长须为正数，且不超过 $2'
'%s is out of range: use a positive duration of at most ten years':
  '$1 超出范围：时长须为正数，且不超过 10 年'
'%s is out of range: use a time within ten years of now':
  '$1 超出范围：与当前时间相差不能超过 10 年'
'%s is out of range: use up to %s':
  '$1 超出范围：最多为 $2'
'%s is out of range: wait up to %s, and ask again':
  '$1 超出范围：最多等待 $2，之后请再次请求'
'%s would be pruned, and has dependants (%s): keep it in the files, or change their `after` first':
  '$1 将被清理，但它有下游任务（${p2}）：请在任务文件中保留它，或先修改下游任务的依赖'
'%s would be pruned: keep it in the files, or take it out of here':
  '$1 将被清理：请在任务文件中保留它，或从这里移除'
'%s, and %s':
  '${t1}；${t2}'
'%s: %v':
  '$1：${t2}'
'@every needs a duration in h, m or s, as in @every 90s or @every 1h30m, not %.40q':
  '@every 后面应为以 h、m 或 s 为单位的时长，例如 @every 90s，而不是 $1'
'MM is the month: for the minute, write mm':
  'MM 表示月份：分钟请写 mm'
'a change of calendar %s: %v':
  '无权修改日历 $1：${t2}'
'a day of month beside a weekday is ambiguous in six fields, as some schedulers need both to match and others either; set one of them to "*"':
  '6 个字段时同时指定日和星期会有歧义；请将其中一个设为“*”'
'a job cannot be null':
  '任务不能为 null'
'a job cannot follow itself: to repeat it, use schedule.fixed_delay':
  '任务不能依赖自身：如需循环运行，请使用固定延迟'
'a log has no line %d: start from 0':
  '日志没有第 $1 行：行号从 0 开始'
'a number is ambiguous in six fields without "?", as 1 is Monday in crontab and Sunday in Quartz; use names, as in MON-FRI':
  '6 个字段且没有“?”时，用数字表示星期会有歧义（1 在 crontab 中是周一，在 Quartz 中是周日）；请使用名称，例如 MON-FRI'
'a program must give both its port and a challenge, as in PKCE with S256':
  '程序须同时提供端口和 challenge（PKCE，S256）'
'a purge needs the time before which runs are removed':
  '请指定要清理哪个时间之前的运行记录'
'a token is required: %s':
  '缺少令牌：${t1}'
'a trigger with params or workers: %v':
  '无权在触发时指定参数或执行器：${t1}'
'a value is missing; %s':
  '缺少取值，${p1}'
'a yes-or-no column could mean a day off or a working day: remove it, and put "working" in the rows of working days':
  '无法判断“是/否”列指的是休息日还是工作日：请删除该列，并在需要上班的行中写上“工作日”'
'a zone prefix needs a zone and then a schedule, as in "CRON_TZ=Asia/Tokyo 0 9 * * *"':
  '时区前缀之后须依次写时区和表达式，例如“CRON_TZ=Asia/Shanghai 0 9 * * *”'
'admin stands for the admin token: use the person''s own name':
  'admin 代表管理员令牌：请使用本人的用户名'
'after: %v':
  '无权依赖该上游任务：${t1}'
'an API token cannot do this: sign in, or use the admin token':
  'API 令牌不能执行此操作：请用账号登录，或使用管理员令牌'
'an interval under 24h fires on every working day anyway, so there is nothing to move: remove on_excluded':
  '间隔小于 24 小时的任务在每个工作日都会触发，无需顺延或提前：请选择“跳过本次触发”'
'another change to the user came first':
  '该用户已被另一项更改抢先修改'
'app %s already exists':
  '应用 $1 已存在'
'app %s is at revision %d, not %d: read it again and redo your change':
  '应用 $1 已被修改（当前版本 $2，而非 $3）：请重新加载后再修改'
'app %s may hold %d submitted runs or %d MiB of their parameters, and has %d with %d MiB: let its workers catch up, then try again':
  '应用 $1 最多积压 $2 个已提交的运行或 $3 MiB 参数，现有 $4 个、$5 MiB：请等执行器处理一部分后再试'
'applies only when all late fires run: set misfire to all, or remove misfire_window':
  '仅在全部补触发时有效：请将调度过期策略设为“按顺序全部补触发”，或清空此项'
'applies only when runs may overlap: set overlap to allow, or remove max_running':
  '仅在允许并行时有效：请将阻塞处理策略设为“允许并行”，或清空此项'
'apps %s and %s both have a worker %q: name the app':
  '应用 $1 和 $2 都有执行器 $3：请指定应用'
'are earlier versions of a script, and the job has none: remove them':
  '这些是脚本的历史版本，但该任务没有脚本：请删除'
'attempt %d is not running on this worker':
  '尝试 $1 未在此执行器上运行'
'calendar %s covers only up to %s, so later times may fall on holidays':
  '日历 $1 仅覆盖到 $2，之后的触发可能落在节假日'
'calendar %s is at revision %d, not %d: read it again and redo your change':
  '日历 $1 已存在或已被修改（当前版本 $2，而非 $3）：请重新加载后再修改'
'calendar %s is used by %s: change their schedules or delete them first':
  '日历 $1 仍有任务在使用（${p2}）：请先修改这些任务的调度计划，或删除这些任务'
'calendar %s is used by a backfill of %s: wait for it, or cancel it':
  '日历 $1 仍有补跑在使用（${p2}）：请等待补跑结束，或将其停止'
'calendar %s ran out on %s, so it may lack holidays: add the coming dates and move its until':
  '日历 $1 已于 $2 到期，可能缺少节假日：请补充之后的日期，并延后覆盖截止日期'
'calendar %s runs out on %s: add the coming dates and move its until':
  '日历 $1 将于 $2 到期：请补充之后的日期，并延后覆盖截止日期'
'calendar %s would pass the limit of %d calendars: delete one that no job uses':
  '无法添加日历 $1，日历数量已达上限 $2：请删除不再使用的日历'
'cannot go with %s: keep one of cron, every, fixed_delay and at':
  '不能与 $1 同时使用：Cron、固定频率、固定延迟和仅一次只能选一种'
'cannot go with %s: keep one of handler, script, command and http':
  '不能与 $1 同时使用：处理器、脚本、命令和 HTTP 请求只能选一种'
'cannot go with at: remove one of them':
  '不能与指定时间（at）同时使用：请只保留一个'
'cannot go with paused, which counts in every apply: remove one of them':
  '不能与 paused 同时使用，后者在每次 apply 时都会生效：请只保留一个'
'cannot go with route broadcast, which makes one shard for each worker: remove one of them':
  '不能与分片广播同时使用，后者会为每个执行器生成一个分片'
'cannot go with working_day, which is never an excluded day: remove one of them':
  '不能与“每月第几个工作日”同时使用'
'cannot purge: %v':
  '无法清理：${t1}'
'cannot read history, try again shortly: %v':
  '无法读取历史记录，请稍后重试：${t1}'
'cannot read run %d from NATS, try again shortly: %v':
  '无法从 NATS 读取运行 $1，请稍后重试：${t2}'
'channel %s is of kind %s, which cannot change: delete it first':
  '渠道 $1 的类型是 $2，类型不能修改：请删除后重建'
'copying this scheduler''s data into the cluster':
  '正在把本调度器的数据复制到集群'
'could pass the limit of %d KiB once its placeholders are filled in: shorten it, or use fewer':
  '替换占位符后可能超过 $1 KiB 的上限：请缩短内容，或减少占位符'
'covers the whole day: leave some time open':
  '覆盖了一整天：请留出工作时间'
'do not descend from one job, so no flow has them all: set after.match to day or hour to join them by scheduled time, or after.wait to any':
  '这些任务没有共同的上游，不会出现在同一工作流中：请将匹配方式设为“同一天”或“同一小时”，或改为等待“任一上游”'
'event %.60q: %w':
  '日程 $1：${t2}'
'expected 5 fields (minute, hour, day of month, month, weekday), or 6 or 7 with seconds first, but found %d; "0 9 * * *" is daily at 09:00':
  '应为 5 个字段（分、时、日、月、星期），或以秒开头的 6 至 7 个字段，但找到了 $1 个；例如“0 9 * * *”表示每天 09:00'
'five fields with "?" may be a Quartz expression that has lost a field; add the missing one (Quartz starts with seconds), or write "*" for "?" if the first field is the minute':
  '带“?”的 5 个字段可能是少了一个字段的 Quartz 表达式；请补全（Quartz 从秒开始），如果第一个字段是分钟，请把“?”改为“*”'
'flow %d has just moved on: look at it again':
  '工作流 $1 的状态刚刚变化，请重新查看'
'flow %d has no failed step to resume from':
  '工作流 $1 没有可以继续的失败步骤'
'flow %d has no run left in the apps that you may see':
  '在你可见的应用中，工作流 $1 已没有运行记录'
'flow %d has no run that is waiting or running':
  '工作流 $1 没有等待中或运行中的步骤'
'goes with mail.username: give both or neither, and give the password again when the server, its security or the user changes':
  '密码须与用户名同时填写；修改服务器、加密方式或用户名后，需要重新填写密码'
'has %d characters, and the limit is %d: shorten it':
  '共 $1 个字符，上限为 $2：请缩短'
'has %d entries, and the limit is %d: remove some':
  '共 $1 项，上限为 $2：请删除一些'
'has %d entries, and the limit is %d: remove the oldest':
  '共 $1 项，上限为 $2：请删除最早的几项'
'has %d items, and the limit is %d':
  '共 $1 项，上限为 $2'
'has %d items, and the limit is %d: give a role in every app, as in *:viewer':
  '共 $1 项，上限为 $2：可改为授予所有应用的角色，例如 *:viewer'
'has %d items, and the limit is %d: remove some':
  '共 $1 项，上限为 $2：请删除一些'
'has %d items, and the limit is %d: send them in parts':
  '共 $1 项，上限为 $2：请分批提交'
'has %d items, and the limit is %d: split them':
  '共 $1 项，上限为 $2：请分批提交'
'has %d revisions for %d jobs: give one for each, or none':
  '提供了 $1 个版本号，但有 $2 个任务：请为每个任务提供一个，或都不提供'
'has a NUL character, which no program can be given: remove it':
  '含有 NUL 字符，无法传给程序：请删除'
'has a line break or another control character: write it as one plain line':
  '含有换行或其他控制字符：请写成一行'
'has an empty name: fill it in or remove it':
  '名称不能为空：请填写，或删除该项'
'has an invalid header name: use up to %d letters, digits and -, such as Content-Type':
  '请求头名称无效：最多 $1 个字母、数字或 -，例如 Content-Type'
'history is still being read from NATS: try again shortly':
  '正在从 NATS 加载历史记录：请稍后重试'
'history no longer reaches back to the cursor, so events may be lost: go on from the cursor %q':
  '历史记录已不包含该游标的位置，事件可能有遗漏：请从游标 $1 继续'
'in %s …}}: %v (to keep it as text, begin it with {{!)':
  '占位符 $1 …}} 有误：${t2}（如需原样保留，请以 {{! 开头）'
'incident %d has already ended':
  '告警事件 $1 已结束'
'is %d bytes long, and the limit is %d: shorten it':
  '共 $1 字节，上限为 $2：请缩短'
'is %d bytes of JSON, and the limit is %d KiB: store the data elsewhere and pass a reference':
  'JSON 共 $1 字节，上限为 $2 KiB：请将数据存放在别处，只传递引用'
'is a setting of the app, not of a job: remove it, and use `jetjob alert rules`':
  '这是应用级的设置，不能用于单个任务：请删除，改在应用的告警规则中设置'
'is before schedule.start: make it later':
  '早于开始时间，请改晚一些'
'is before since: swap them':
  '结束时间早于开始时间：请对调'
'is empty, and so is mail.allow: name the recipients, or the addresses that jobs may add':
  '请填写收件人，或允许任务添加的收件人'
'is empty: put the script''s text here':
  '请填写脚本内容'
'is longer than %d bytes':
  '长度不能超过 $1 字节'
'is longer than %d bytes: put each date on a line of its own':
  '长度超过 $1 字节：请每行只写一个日期'
'is missing, and the handler requires it':
  '处理器要求提供此参数'
'is not JSON':
  '不是有效的 JSON'
'is not a cursor: give that of an event, or %q':
  '不是有效的游标：请使用某个事件的游标，或 $1'
'is not a list of at most 64 KiB':
  '不是列表，或超过了 64 KiB'
'is not an HTTP address: write it in full, such as https://example.com/hook':
  '不是 HTTP 地址：请写完整，例如 https://example.com/hook'
'is not from a page of jobs: pass that page''s next as it is':
  '翻页位置无效：请从任务列表的第一页重新开始'
'is not the name of an environment variable: use up to %d letters, digits and _, such as DB_PASSWORD':
  '不是有效的环境变量名：最多 $1 个字母、数字或 _，例如 DB_PASSWORD'
'is not the one that the link is for, %s: leave it out':
  '此链接属于用户 $1：请将用户名留空'
'is not used by %s, whose URL is the secret: remove it':
  '$1 渠道的 URL 本身就是密钥，无需此项：请清空'
'is not used by e-mail: remove it':
  '邮件渠道无需此项：请清空'
'is not valid JSON: put text in double quotes':
  '不是有效的 JSON：文本需要用英文双引号括起来'
'is not valid UTF-8':
  '不是有效的 UTF-8 文本'
'is not valid UTF-8: convert it':
  '不是有效的 UTF-8 文本：请转换编码'
'is not your password':
  '当前密码不正确'
'is only for a channel of kind email: remove it':
  '仅适用于邮件渠道：请清空此项'
'is outside schedule.start and schedule.end, so the job would never run: remove those':
  '不在开始时间和结束时间之间，任务永远不会运行：请清空这两项'
'is required':
  '必填'
'is required for a channel of kind email: give its server and its from address':
  '邮件渠道必须填写 SMTP 服务器和发件人'
'is required with on_excluded or working_day: name the calendar that says which days are working days':
  '请指定日历，用来确定哪些日子是工作日'
'is required without a tag: name either, or both':
  '应用和标签至少填写一项'
'is required: give a worker''s name or id':
  '请填写执行器的名称或 ID'
'is required: give the calendar''s definition':
  '请提供日历的定义'
'is required: give the job''s definition':
  '请提供任务的定义'
'is required: give the number of the revision to go back to':
  '请指定要回滚到的版本号'
'is required: give the time before which runs are removed':
  '请指定要清理哪个时间之前的运行记录'
'is required: say what the token may do, as in billing:operator':
  '请填写令牌的权限，例如 billing:operator'
'is required: say whether the steps after the run start now':
  '请指定是否同时启动下游任务'
'is required: say why the run counts as succeeded':
  '请说明将其视为成功的原因'
'is required: use letters, digits, - and _':
  '必填：可使用字母、数字、- 和 _'
'is required: use one of %s':
  '必填：可选值为 ${p1}'
'is shorter than retry.delay: make it %s or more':
  '短于首次重试间隔：请填 $1 或更长'
'is the same header as %s: keep one':
  '与 $1 是同一个请求头，请只保留一个'
'is too long: keep to %d recipients and %d bytes, with a mailing list or whole domains':
  '内容过长，最多 $1 个收件人、$2 字节：请改用邮件列表或整个域名'
'it cannot hold a quote or a backslash: write it as in {{scheduled -1d | YYYY-MM-DD}}':
  '不能包含引号或反斜杠，应形如 {{scheduled -1d | YYYY-MM-DD}}'
'it ends before it starts: correct its DTEND':
  '结束时间早于开始时间：请修正 DTEND'
'it is not closed: end it with }} within %d bytes':
  '没有闭合，请在 $1 字节内以 }} 结束'
'it repeats within a day':
  '重复周期小于一天'
'it stops before END:VCALENDAR':
  '缺少结尾的 END:VCALENDAR'
'its RRULE cannot be used (%.100s): correct it, or list the dates':
  '重复规则 RRULE 无法使用（${t1}）：请修正，或直接列出日期'
'its dates could be a range or separate days: put each on a line of its own, write a range as 2027-02-06..2027-02-12, or head the columns start and end':
  '无法判断这些日期是一个范围还是单独的几天：请每行写一个日期，或写成 2027-02-06..2027-02-12，或将表头设为“开始”和“结束”'
'its name %s':
  '名称有误：${t1}'
'job %q needs its app too':
  '请同时指定任务 $1 所属的应用'
'job %s already exists, at revision %d':
  '任务 $1 已存在（版本 $2）'
'job %s does not exist, so it is not at revision %d':
  '任务 $1 不存在，找不到其版本 $2'
'job %s had no due time in that range, of which only the past counts':
  '任务 $1 在该范围内没有可补跑的计划时间（只计算已经过去的时间）'
'job %s has %d backfills under way: wait for one, or cancel it':
  '任务 $1 已有 $2 个补跑在进行：请等待其中一个结束，或将其停止'
'job %s has no backfill %d':
  '任务 $1 没有编号为 $2 的补跑'
'job %s has no cron or every schedule, so it has no past due times: trigger it with a time instead':
  '任务 $1 不是按 Cron 或固定频率调度的，没有可补跑的计划时间：请改为手动触发'
'job %s has no revision %d: it has %d to %d':
  '任务 $1 没有版本 $2：现有版本为 $3 到 $4'
'job %s has no schedule: it runs by hand or after another':
  '任务 $1 没有调度计划，只能手动触发或由上游触发'
'job %s is at revision %d, not %d: read it again and redo your change':
  '任务 $1 已被修改（当前版本 $2，而非 $3）：请重新加载后再试'
'job %s is in %d paused groups, which is the limit: resume one first':
  '任务 $1 已被 $2 个批量暂停覆盖，达到上限：请先恢复其中一个'
'leaves no working day: remove a weekday, or list dates under working':
  '没有留下任何工作日：请减少周末，或添加调休工作日'
'line %d: %w':
  '第 $1 行：${t2}'
'makes a cycle: %s':
  '形成了循环依赖：${p1}'
'makes one shard for each item: remove shards, and choose another route than broadcast':
  '此选项会为每一项生成一个分片：请清空分片数，且不要使用分片广播'
'mm is the minute, which follows HH: for the month, write MM':
  'mm 表示分钟，应写在 HH 之后：月份请写 MM'
'must be 1 to 64 lower-case letters, digits and . _ - + @, and start with a letter or a digit':
  '须为 1 到 64 个小写字母、数字或 . _ - + @，且以字母或数字开头'
'must be HOST:PORT, such as smtp.example.com:587':
  '格式应为 主机:端口，例如 smtp.example.com:587'
'must be a URL that starts with https:// or http://, of at most %d bytes':
  '应为以 https:// 或 http:// 开头的 URL，最长 $1 字节'
'must be after 1970, and no later than the end of the range':
  '须晚于 1970 年，且不晚于结束时间'
'must be day or hour for after.zone and after.within to mean anything: set it, or remove those':
  '时区和等待时长仅在按“同一天”或“同一小时”匹配时有效：请修改匹配方式，或清空这两项'
'must be from 1 to %d':
  '应在 1 到 $1 之间'
'must have at least %d characters and at most %d bytes':
  '至少 $1 个字符，最多 $2 字节'
'names %d jobs: name from 1 to %d parents, as APP/JOB':
  '填写了 $1 个任务：请填写 1 到 $2 个上游任务，格式为“应用/任务”'
'names no program: write a list, such as [backup, --all]':
  '未指定程序：请先写程序，再写参数，例如 backup 和 --all'
'names that begin with JETJOB_ are the worker''s own: choose another':
  '以 JETJOB_ 开头的名称由执行器保留，请换一个'
'needs an app: name that too':
  '请同时指定应用'
'needs from_attempt: give the attempt of the last line read':
  '须同时提供 from_attempt，即已读最后一行所属的尝试'
'needs one of cron, every, fixed_delay and at, not empty or zero; for a job that runs only on request, leave the schedule out':
  'Cron 表达式、间隔或时间不能为空或 0；如果不需要定时运行，请选择“手动触发”'
'nests more than %d levels deep':
  '嵌套超过 $1 层'
'no e-mail channel allows %s: an administrator can allow it with `jetjob channel set --allow`':
  '没有邮件渠道允许发送给 $1：管理员可将其加入渠道的“允许任务添加的收件人”'
'no event has the status %s: there is one when a run ends':
  '没有状态为“${s1}”的事件：运行结束时才会产生事件'
'no job has %s':
  '没有${p1} 的任务'
'no leader took the request':
  '没有主调度器受理该请求'
'no live worker has the name or id %q':
  '没有名称或 ID 为 $1 的在线执行器'
'no scheduler is leading':
  '当前没有主调度器'
'no scheduler is leading, so nothing was purged: try again shortly':
  '当前没有主调度器，未清理任何记录：请稍后重试'
'none of your groups has a role in jetjob: ask an administrator':
  '你所在的用户组在 jetjob 中都没有角色：请联系管理员'
'not ready: %s':
  '调度器未就绪：${t1}'
'nothing was done, because %s':
  '操作未执行：${t1}'
'nothing was done, because no scheduler is serving alerts: try again shortly':
  '操作未执行，当前没有调度器在处理告警：请稍后重试'
'only Quartz expressions (with "?") have ranges that wrap around; write %d-%d,%d-%d':
  '只有 Quartz 表达式（带“?”）支持回绕的范围；请写成 $1-$2,$3-$4'
'only a summary of run %d is kept, without its parameters: trigger job %s instead':
  '运行 $1 仅保留了摘要，没有参数：请直接运行任务 $2'
'only a user who has signed in with a password can change it':
  '只有通过密码登录的用户才能修改密码'
'only one end of the range is a whole date: write both in full, as in 2027-02-06..2027-02-12':
  '日期范围只有一端是完整日期：两端都要写完整，例如 2027-02-06..2027-02-12'
'only one of day of month and weekday can be "?"; set the other to "*"':
  '日和星期中只能有一个是“?”；请将另一个设为“*”'
'only scripts, commands and HTTP calls get secrets: remove them, and let the handler read its own':
  '只有脚本、命令和 HTTP 请求可以使用密钥：请清空此项，由处理器自行读取'
'record %d is only a summary, or stands for several due times, so it cannot be marked':
  '记录 $1 只是摘要，或合并了多次计划触发，无法标记'
'refused with code %d: %s':
  '对方拒绝接收，错误码 $1：${t2}'
'run %d got no items to fan out over: run its parent again, or mark it as succeeded':
  '运行 $1 没有收到可用于分片的列表：请重新运行上游，或将其标记为成功'
'run %d has already been run again in its flow':
  '运行 $1 已在其工作流中重新运行过'
'run %d has already ended: its status is %s':
  '运行 $1 已结束，状态为“${s2}”'
'run %d has already succeeded':
  '运行 $1 已经成功'
'run %d has just expired or been purged':
  '运行 $1 刚刚过期或被清理'
'run %d has no failed shards':
  '运行 $1 没有失败的分片'
'run %d has no such shard or attempt: shards count from 0, and attempts from 1':
  '运行 $1 没有该分片或该次尝试：分片从 0 开始编号，尝试从 1 开始'
'run %d has not ended: wait for that, or cancel it':
  '运行 $1 尚未结束：请等待其结束，或将其取消'
'run %d is already %s':
  '运行 $1 的状态已是“${s2}”'
'run %d is neither waiting nor running':
  '运行 $1 既不在等待中，也不在运行中'
'run %d is still %s: wait for its end, or cancel it':
  '运行 $1 仍在${s2}：请等待其结束，或将其取消'
'run %d was made, but cannot be read: %w':
  '运行 $1 已创建，但暂时无法读取：${t2}'
'seven fields are Quartz, which needs "?" as either the day of month or the weekday':
  '7 个字段是 Quartz 格式，日或星期中须有一个是“?”'
'several apps have a worker %q: name the app':
  '多个应用都有执行器 $1：请指定应用'
'sign in, or use an API token, or the one in %s in the scheduler''s data folder':
  '请登录，或使用 API 令牌，或使用调度器数据目录下 $1 中的令牌'
'some runs of flow %d have expired or been purged, so going on could repeat a step: trigger the remaining jobs instead':
  '工作流 $1 的部分运行记录已过期或被清理，继续可能导致步骤重复执行：请手动运行剩余的任务'
'start the others, with the same --cluster-peers and secret':
  '请用相同的 --cluster-peers 和密钥启动其余节点'
'starting':
  '正在启动'
'starts with %s, so the rest must be base64':
  '以 $1 开头时，其余部分须为 Base64'
'takes the list that one parent returns on success: name one parent, and remove after.on':
  '需要使用单个上游成功时返回的列表：请只填一个上游，且结果须为成功'
'the age and the size of history cannot be negative':
  '历史记录的保留时长和大小不能为负数'
'the answer is not that of a chat robot: check the channel''s URL and kind':
  '响应不是来自群机器人：请检查渠道的 URL 和类型'
'the calendar is %d bytes of JSON, and the limit is %d KiB: remove past years, or write ranges':
  '日历的 JSON 共 $1 字节，上限为 $2 KiB：请删除往年的日期，或改写为日期范围'
'the channel is over the limit of %d KiB: shorten it':
  '渠道配置超过 $1 KiB 的上限：请精简'
'the channel''s URL is not valid':
  '渠道的 URL 无效'
'the code is not valid: sign in again':
  '授权码无效：请重新登录'
'the cursor is from another installation, or newer than the backup that this one was restored from: begin again without it':
  '该游标来自另一套部署，或晚于恢复所用的备份：请去掉游标重新开始'
'the disk is full (%s free), and jobs may have stopped firing: they go on once %s is free, and new work is taken from %s':
  '磁盘已满（剩余 $1），任务可能已停止触发：剩余空间达到 $2 后恢复触发，达到 $3 后恢复接受新的请求'
'the disk is nearly full (%s free): jobs still fire, and new work is taken again once %s is free':
  '磁盘即将写满（剩余 $1）：任务仍会触发，剩余空间达到 $2 后恢复接受新的请求'
'the distance from the last day is at most 30, as in L-30':
  '距月末最多 30 天，即 L-30'
'the expression has %d bytes and the limit is %d; use ranges and steps in place of lists':
  '表达式共 $1 字节，上限为 $2：请用范围和步长代替逐个列举'
'the file has more than %d entries, which no calendar can hold: remove past years':
  '文件超过 $1 项，超出了日历的容量：请删除往年的日期'
'the flow was %s, but cannot be read: %w':
  '工作流${p1}，但暂时无法读取：${t2}'
'the format shows no part of the time: write one such as YYYY-MM-DD':
  '格式中没有任何时间字段：应形如 YYYY-MM-DD'
'the handler takes %s, not %s':
  '处理器要求${p1}，实际为 ${p2}'
'the iCalendar text is damaged (%.200s): download or export it again':
  'iCalendar 文件已损坏（${t1}）：请重新下载或导出'
'the interval %s is out of range: use %s to %s':
  '间隔 $1 超出范围：应在 $2 到 $3 之间'
'the interval %s is too fine: use whole milliseconds':
  '间隔 $1 的精度过高：最多精确到毫秒'
'the job cannot be written as JSON: %v':
  '任务无法序列化为 JSON：${t1}'
'the job has more than %d placeholders: use fewer':
  '任务中的占位符超过 $1 个：请减少'
'the job has nothing to run: set one of handler, script, command and http':
  '任务没有可运行的内容：请填写处理器、脚本、命令或 HTTP 请求'
'the job is %d bytes of JSON, and the limit is %d KiB: keep large content on the worker':
  '任务的 JSON 共 $1 字节，上限为 $2 KiB：请将较大的内容放在执行器上'
'the job of run %d has been deleted':
  '运行 $1 所属的任务已被删除'
'the leader or its store does not answer':
  '主调度器或其存储无响应'
'the leader or its store went away during the request, which may or may not have taken effect: check, or repeat it if it is idempotent':
  '请求期间主调度器或其存储断开，无法确定操作是否已生效：请先确认，幂等的操作可直接重试'
'the link is not valid: it has been used, replaced or has expired, so ask an administrator for a new one':
  '链接已被使用、替换或已过期：请向管理员索取新的链接'
'the mark W follows a single day, as in 15W or LW':
  'W 只能跟在单个日期之后，例如 15W 或 LW'
'the marks L and # go with a single weekday, as in FRIL or FRI#3; use one job for each':
  'L 和 # 只能用于单个星期，例如 FRIL 或 FRI#3；如有多个，请分别建任务'
'the marks L, W and # need the Quartz form, with seconds first and "?" in the other day field, as in "0 0 18 L * ?"':
  'L、W 和 # 只能用于 Quartz 格式：以秒开头，且另一个日期字段为“?”，例如“0 0 18 L * ?”'
'the name %s belongs to another account of the provider: ask an administrator to delete that user':
  '用户名 $1 已被身份提供方的另一个账号占用：请联系管理员删除该用户'
'the name or the password is wrong':
  '用户名或密码错误'
'the password has been changed or reset meanwhile':
  '密码在此期间已被修改或重置'
'the program cannot have a placeholder: pass the time as an argument':
  '程序名中不能使用占位符：请通过参数传入时间'
'the provider at %s cannot be used: %.200v':
  '身份提供方 $1 不可用：${t2}'
'the provider did not complete the sign-in: %.200v':
  '身份提供方未能完成登录：${t1}'
'the provider refused the sign-in: %.60q':
  '身份提供方拒绝了登录：$1'
'the provider refused to complete the sign-in: %d %.60q':
  '身份提供方拒绝完成登录：$1 $2'
'the provider''s ID token is not for this sign-in':
  '身份提供方的 ID 令牌与此次登录不符'
'the provider''s ID token is not valid: %.200v':
  '身份提供方的 ID 令牌无效：${t1}'
'the purge may not be complete, so repeat it: %v':
  '清理可能未完成，请再执行一次：${t1}'
'the range has %d due times, and the limit is %d: split it':
  '该范围内有 $1 次计划触发，上限为 $2：请分段补跑'
'the range runs backwards; put the earlier year first':
  '范围颠倒了；请把较早的年份写在前面'
'the request is over the limit of %d MiB: send it in parts':
  '请求超过 $1 MiB 的上限：请分批提交'
'the roles of %s follow their groups: change those at the provider, or disable the user here':
  '$1 的角色由其所在的用户组决定：请在身份提供方修改，或在这里停用该用户'
'the scheduled time is written {{scheduled}}':
  '计划时间应写作 {{scheduled}}'
'the settings of app %.80q: %w':
  '应用 $1 的设置：${t2}'
'the step is at most %d, because it starts again with each larger unit; for a longer interval use @every, as in @every 90m':
  '步长最大为 $1，因为每到上一级时间单位都会重新计数；更长的间隔请使用固定频率'
'the step must be 1 or more':
  '步长至少为 1'
'the store does not answer':
  '存储无响应'
'the store is %w: %w':
  '存储${p1}：${t2}'
'the test of channel %s failed: %v':
  '渠道 $1 测试失败：${t2}'
'the text is not UTF-8: save the file as UTF-8 (in a spreadsheet, as CSV UTF-8)':
  '文件不是 UTF-8 编码：请另存为 UTF-8（在 Excel 或 WPS 中选择“CSV UTF-8”）'
'the token is wrong, has expired or has been revoked: %s':
  '令牌错误、已过期或已被吊销：${t1}'
'the year %d is out of range: use %d to %d':
  '年份 $1 超出范围：应在 $2 到 $3 之间'
'the year %d is out of range: use %d to %d, or leave the field out':
  '年份 $1 超出范围：应在 $2 到 $3 之间，或留空'
'the year %d is out of range: use 1970 to 2200':
  '年份 $1 超出范围：应在 1970 到 2200 之间'
'there are %d channels already: delete one':
  '已有 $1 个告警渠道，达到上限：请先删除一个'
'there are %d silences already: end some, or silence a whole app':
  '已有 $1 条静默规则，达到上限：请先结束一些，或静默整个应用'
'there are no days in it: give an iCalendar file with all-day events, or dates such as 2027-01-01, one to a line':
  '文件中没有日期：请提供包含全天日程的 iCalendar 文件，或每行写一个日期，例如 2027-01-01'
'there is no app %s':
  '应用 $1 不存在'
'there is no app %s: create it first':
  '应用 $1 不存在，请先创建'
'there is no calendar %s':
  '日历 $1 不存在'
'there is no calendar %s: create it first, or in the same apply':
  '日历 $1 不存在，请先创建'
'there is no channel %s':
  '告警渠道 $1 不存在'
'there is no channel %s: an administrator can add it with `jetjob channel set`':
  '告警渠道 $1 不存在：管理员可在“告警渠道”页面添加'
'there is no incident %d':
  '告警事件 $1 不存在'
'there is no incident %d in the apps that you may see':
  '在你可见的应用中没有告警事件 $1'
'there is no job %s':
  '任务 $1 不存在'
'there is no job %s for %s to run after: create it first, or in the same apply':
  '$2 的上游任务 $1 不存在，请先创建'
'there is no run %d':
  '运行 $1 不存在'
'there is no run %d in the apps that you may see':
  '在你可见的应用中没有运行 $1'
'there is no run %d: it has probably expired or been purged':
  '运行 $1 不存在：它可能已过期或被清理'
'there is no silence %d in the apps that you may see: it may have expired':
  '在你可见的应用中没有静默规则 $1：它可能已过期'
'there is no silence %d: it may have expired':
  '静默规则 $1 不存在：它可能已过期'
'there is no such token: give its id, the 12 characters between its underscores':
  '该令牌不存在：请提供其 ID，即两个下划线之间的 12 个字符'
'there is no user %.80q':
  '用户 $1 不存在'
'this is a token, not a session: revoke it instead':
  '当前使用的是令牌而非登录会话：请改为吊销该令牌'
'this is for administrators, and %s is not one':
  '此操作仅限管理员，$1 不是管理员'
'this needs the role %s in app %.80q, which %s lacks':
  '此操作需要应用 $2 的 $1 角色，$3 没有该角色'
'this needs the role %s in every app, which %s lacks: name an app':
  '此操作需要所有应用的 $1 角色，$2 没有该角色：请指定一个应用'
'this needs the role %s in the flow''s apps, which %s lacks':
  '此操作需要工作流所涉应用的 $1 角色，$2 没有该角色'
'this release cannot deliver to %s':
  '当前版本不支持投递到 $1'
'this scheduler has no single sign-on: sign in with a password':
  '此调度器未配置单点登录：请使用密码登录'
'this scheduler uses an existing NATS, so it has no worker tokens: the operator''s NATS credentials apply':
  '此调度器使用外部 NATS，不签发执行器凭证：请使用该 NATS 自身的凭证'
'this sign-in was not begun in this browser, or took too long: begin again':
  '此次登录不是在当前浏览器中发起的，或已超时：请重新登录'
'this was refused because the audit trail cannot be written: try again once the scheduler is ready':
  '无法写入审计记录，操作已被拒绝：请在调度器就绪后重试'
'this would reach steps in an app that %s may not see: ask an operator of all the flow''s apps':
  '此操作会影响 $1 无权查看的应用中的步骤：请联系在该工作流所有应用中都有 operator 角色的用户'
'time zone %q would differ from server to server; name one, such as Europe/Berlin or UTC':
  '时区 $1 会因服务器而异；请写明时区，例如 Asia/Shanghai 或 UTC'
'too many attempts to sign in: try again in %s':
  '登录尝试次数过多，请在 $1 后重试'
'unknown descriptor %.40q; use @hourly, @daily, @weekly, @monthly, @yearly or @every with a duration':
  '无法识别 $1；请使用 @hourly、@daily、@weekly、@monthly、@yearly，或 @every 加时长'
'unknown time zone %.64q; use an IANA name such as Asia/Shanghai, America/New_York or UTC':
  '未知的时区 $1；请使用 IANA 名称，例如 Asia/Shanghai 或 UTC'
'unknown token':
  '令牌无效'
'user %s already exists':
  '用户 $1 已存在'
'user %s already exists: choose another name':
  '用户 $1 已存在：请换一个用户名'
'user %s is disabled':
  '用户 $1 已停用'
'waiting for %s to copy its data into the cluster':
  '正在等待 $1 把数据复制到集群'
'waiting for NATS at %s: it does not answer, or some of its servers are down':
  '正在等待 NATS（$1）：没有响应，或部分服务器已停机'
'waiting for a quorum, with %d of %d members up, and a new cluster needs all: %s':
  '新集群需要全部节点上线（已上线 $1 个，共 $2 个）：${t3}'
'waiting for a quorum, with %d of %d members up: %s':
  '正在等待多数节点上线（已上线 $1 个，共 $2 个）：${t3}'
'waiting for the cluster: %s':
  '正在等待集群：${t1}'
'works only with cron and every: remove it, or use one of those':
  '仅适用于 Cron 和固定频率：请清空此项，或改用其中一种'
'would never fire, as no time to come matches it (%s): check its dates':
  '今后没有符合条件的时间，任务永远不会触发：请检查日期'
