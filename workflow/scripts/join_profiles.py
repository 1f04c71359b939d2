from _job import start
from triaxis.storage import read_tables, write_table

job = start()
write_table(job.output.profiles, read_tables(job.input.profiles).sort_values("group_id"))
write_table(job.output.lensing, read_tables(job.input.lensing).sort_values(["group_id", "view"]))
