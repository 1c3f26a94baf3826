# What jetjob writes in places that otherwise hold the words of people and handlers: notes, errors of runs, logs.
'%d runs in a row failed, the last being run %d':
  '连续 $1 次运行失败，最后一次是运行 $2'
'%s, version %d':
  '${n1}，版本号 $2'
'back to revision %d':
  '回滚到版本 $1'
'cannot fan out: the output of run %d %v':
  '无法按运行 $1 的输出分片：${t2}'
'declared in code':
  '在代码中声明'
'did not start':
  '未能启动'
'from the provider''s groups':
  '来自身份提供方的用户组'
'never reached its worker':
  '未送达执行器'
'part of the log is missing here: %s':
  '此处缺少部分日志：${p1}'
'repeats run %d':
  '重新运行 $1'
'sso: %s':
  '单点登录：${t1}'
'the log is missing: %s':
  '日志缺失：${p1}'
'the output %s':
  '输出无效：${t1}'
'the rest of the log is missing: %s':
  '后续日志缺失：${p1}'
'the worker was lost, so any lines that it had yet to send are missing':
  '执行器已失联，尚未发送的日志已丢失'
