from _job import start
from _training import train_fold
from triaxis.models.tensor.settings import TensorModel
from triaxis.models.tensor.training import train_and_predict

job = start()
train_fold(job, train_and_predict, TensorModel(**job.params.settings))
