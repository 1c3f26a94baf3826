# The targets of audit entries, and the notes of those actions that take none from people.
'%s through %s':
  '$1 至 $2'
'backfill %s':
  '补跑 $1'
'calendar %s':
  '日历 $1'
'ended before %s':
  '在 $1 之前结束'
'flow %s':
  '工作流 $1'
