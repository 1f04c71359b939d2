from _job import start
from _training import train_fold
from triaxis.models.hnn.settings import Hnn
from triaxis.models.hnn.training import train_and_predict

job = start()
train_fold(job, train_and_predict, Hnn(**job.params.settings))
