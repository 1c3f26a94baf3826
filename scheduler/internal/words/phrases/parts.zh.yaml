# Words and clauses that are only ever part of a message, where ${pN} asks for them.
'%s after %s':
  '$1 依赖 ${p2}'
'%s or %s':
  '$1 或 ${p2}'
'%s or %s to %s':
  '${p1}，或 $2 到 $3'
'%s, %s':
  '${p1}、${p2}'
'a job of another app':
  '其他应用的任务'
'a time such as "2030-01-31T02:00:00Z"':
  '时间（形如 "2030-01-31T02:00:00Z"）'
'a value of type %s':
  '类型为 ${p1}'
'an integer from %d to %d':
  '整数（$1 到 $2）'
'an integer, with no point or exponent':
  '整数（不带小数点或指数）'
'app %s':
  '属于应用 $1'
'app %s and tag %s':
  '属于应用 $1 且带有标签 $2'
'cancelled':
  '已取消'
'day of month':
  '日字段'
'hour':
  '小时字段'
'it has expired':
  '已过期'
'it has not arrived from the worker':
  '尚未从执行器收到'
'it was purged, or has not arrived from the worker':
  '已被清理，或尚未从执行器收到'
'minute':
  '分钟字段'
'month':
  '月字段'
'resumed':
  '已继续'
'second':
  '秒字段'
'tag %s':
  '带有标签 $1'
'this %s':
  '$1'
'unavailable':
  '不可用'
'use %d to %d':
  '可用 $1 到 $2'
'weekday':
  '星期字段'
'year':
  '年字段'
