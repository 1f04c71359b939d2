from _job import start
from _training import train_fold
from triaxis.models.forest.settings import Forest
from triaxis.models.forest.training import train_and_predict

job = start()
train_fold(job, train_and_predict, Forest(**job.params.settings))
