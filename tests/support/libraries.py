"""Typical uses of process pools and of data-science libraries.

Each is a cell that sets `value`, and the `repr` that `value` has with real processes.
"""

SETUP = """\
import asyncio, functools, os, random, time
import multiprocessing as mp
from concurrent.futures import ProcessPoolExecutor, as_completed, wait
import numpy as np
def square(x): return x * x
"""
USE_FORK = "mp.set_start_method('fork', force=True)"  # for a notebook's functions in real processes

PROCESS_CELLS = {
    "pool": (
        """
with mp.Pool(3) as pool:
    value = [
        pool.map(square, range(4)), pool.starmap(pow, [(2, 3)]),
        pool.apply(int, ['11'], {'base': 2}), list(pool.imap(square, [1, 2])),
        sorted(pool.imap_unordered(square, [3, 2])), pool.map(abs, []),
    ]""",
        "[[0, 1, 4, 9], [8], 3, [1, 4], [4, 9], []]",
    ),
    "many_workers": (
        "from multiprocessing.pool import Pool\n"
        "with Pool(70) as pool: value = len(pool.map(time.sleep, [0.01] * 70))",
        "70",
    ),
    "callbacks": (
        """
value = []
pool = mp.get_context('fork').Pool(2)
pool.apply_async(square, [3], callback=value.append).wait()
pool.map_async(square, ['a'], error_callback=lambda error: value.append(type(error).__name__))
pool.close()
pool.join()""",
        "[9, 'TypeError']",
    ),
    "copies": (
        """
seen, total = [], 0
def scale(row):
    global total
    total += 1
    seen.append(1)
    row *= 2
    return int(row.sum())
rows = np.ones((2, 2))
with mp.Pool(2) as pool: value = pool.map(scale, rows), int(rows.sum()), seen, total""",
        "([4, 4], 4, [], 0)",
    ),
    "closure": (
        """
def collect():
    items = []
    process = mp.Process(target=lambda: items.append(1))
    process.start()
    process.join()
    return items, process.exitcode
value = collect()""",
        "([], 0)",
    ),
    "initializer": (
        """
offset = 0
def set_offset(amount):
    global offset
    offset = amount
def shift(x): return x + offset
with mp.Pool(2, set_offset, [10]) as pool: first = pool.map(shift, [1, 2])
with ProcessPoolExecutor(2, initializer=set_offset, initargs=[20]) as executor:
    value = first, list(executor.map(shift, [1, 2])), offset""",
        "([11, 12], [21, 22], 0)",
    ),
    "seeds": (
        """
from random import randrange
def draw(seed):
    random.seed(seed), np.random.seed(seed)
    time.sleep(0.01)
    return randrange(100), int(np.random.randint(100))
random.seed(1), np.random.seed(1)
with mp.Pool(2) as pool:
    value = pool.map(draw, [2, 3]), randrange(100), int(np.random.randint(100))""",
        "([(7, 40), (30, 24)], 17, 37)",
    ),
    "errors": (
        """
value = []
with mp.Pool(1) as pool:
    for call in (
        lambda: pool.map(lambda x: x, [1]),
        lambda: pool.map(int, ['x']),
        lambda: pool.apply_async(time.sleep, [60]).get(0.05),
    ):
        try: call()
        except Exception as error: value.append(type(error).__name__)""",
        "['PicklingError', 'ValueError', 'TimeoutError']",
    ),
    "executor": (
        """
with ProcessPoolExecutor() as executor:
    futures = [executor.submit(square, x) for x in (1, 2, 3)]
    value = sorted(f.result() for f in as_completed(futures)), len(wait(futures).done)
    value += (type(executor.submit(int, 'x').exception()).__name__,)""",
        "([1, 4, 9], 3, 'ValueError')",
    ),
    "queues": (
        """
def consume(jobs, results):
    for job in iter(jobs.get, None):
        results.put(square(job))
        jobs.task_done()
jobs, results = mp.JoinableQueue(2), mp.Queue()
workers = [mp.Process(target=consume, args=(jobs, results)) for _ in range(2)]
for worker in workers: worker.start()
for job in range(5): jobs.put(job)
jobs.join()
for worker in workers: jobs.put(None)
value = sorted(results.get() for _ in range(5))
for worker in workers: worker.join()""",
        "[0, 1, 4, 9, 16]",
    ),
    "pipe": (
        """
class Echo(mp.Process):
    def __init__(self, connection):
        super().__init__(name='echo')
        self.connection, self.count = connection, 0
    def run(self):
        self.count += 1
        self.connection.send((self.connection.recv(), mp.current_process().name, os.getpid()))
parent_end, child_end = mp.Pipe()
echo = Echo(child_end)
echo.start()
child_end.close()
parent_end.send('hello')
text, name, pid = parent_end.recv()
try: parent_end.recv()
except EOFError: value = text, name, pid == echo.pid != os.getpid(), echo.count
echo.join()""",
        "('hello', 'echo', True, 0)",
    ),
    "shared_memory": (
        """
from multiprocessing.shared_memory import SharedMemory
count, raw, barrier = mp.Value('i', 0), mp.RawArray('d', 2), mp.Barrier(2)
view, block = np.frombuffer(raw), SharedMemory(create=True, size=2)
def increment(index):
    barrier.wait()
    for _ in range(600):
        with count.get_lock(): count.value += 1
    attached = SharedMemory(block.name)
    view[index] = attached.buf[index] = index + 1
workers = [mp.Process(target=increment, args=[index]) for index in range(2)]
for worker in workers: worker.start()
for worker in workers: worker.join()
value = count.value, list(raw), list(block.buf)
block.unlink()""",
        "(1200, [1.0, 2.0], [1, 2])",
    ),
    "manager": (
        """
def record(table, messages, key):
    table[key] = messages.get()
with mp.Manager() as manager, mp.Pool(2) as pool:
    table, messages = manager.dict(), manager.Queue()
    result = pool.apply_async(record, (table, messages, 'a'))
    time.sleep(0.01)
    messages.put(1)
    result.get()
    value = dict(table)""",
        "{'a': 1}",
    ),
    "terminate": (
        """
def spin(stop=None):
    while not (stop and stop.is_set()): pass
stop = mp.Event()
endless, polite = mp.Process(target=spin), mp.Process(target=spin, args=[stop])
endless.start(), polite.start()
endless.join(0.05)
stop.set()
was_alive = endless.is_alive()
endless.terminate()
endless.join(), polite.join()
value = was_alive, endless.exitcode, polite.exitcode""",
        "(True, -15, 0)",
    ),
}

DATA = """
X = np.random.RandomState(0).normal(size=(60, 3)) + np.repeat([[0], [6]], 30, axis=0)
y = np.repeat([0, 1], 30)"""
LIBRARY_CELLS = {
    "joblib_backends": (
        """
from joblib import Parallel, delayed, parallel_config
calls = []
def log(x):
    calls.append(x)
    return -x
value = [
    (Parallel(n_jobs, backend)(delayed(log)(x) for x in (1, 2)), len(calls))
    for n_jobs, backend in ((2, 'loky'), (2, 'multiprocessing'), (100, 'threading'), (1, 'loky'))
]
with parallel_config(n_jobs=-1), Parallel(return_as='generator') as parallel:
    value.append(list(parallel(delayed(lambda x: x + 1)(x) for x in (1, 2))))""",
        "[([-1, -2], 0), ([-1, -2], 0), ([-1, -2], 2), ([-1, -2], 4), [2, 3]]",
    ),
    "scikit_learn": (
        f"""{DATA}
from sklearn.cluster import KMeans
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.mixture import GaussianMixture
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
neighbours = KNeighborsClassifier(algorithm='brute', n_jobs=-1)
value = [
    round(KMeans(2, random_state=0).fit(X).inertia_),
    np.bincount(GaussianMixture(2, random_state=0).fit_predict(X)).tolist(),
    GridSearchCV(neighbours, {{'n_neighbors': [39, 1]}}, cv=3, n_jobs=2).fit(X, y).best_params_,
    cross_val_score(RandomForestClassifier(5, n_jobs=80), X, y, cv=2, n_jobs=-1).tolist(),
    HistGradientBoostingClassifier(max_iter=5).fit(X, y).score(X, y),
]""",
        "[175, [30, 30], {'n_neighbors': 39}, [1.0, 1.0], 1.0]",
    ),
    "scipy_workers": (
        f"""{DATA}
from scipy import fft, optimize, spatial, stats
options = dict(workers=2, updating='deferred', rng=0, maxiter=20)
value = [
    optimize.differential_evolution(optimize.rosen, [(0, 2)] * 2, **options).x.round(2).tolist(),
    spatial.KDTree(X).query(X[:2], workers=-1)[1].tolist(),
    round(float(fft.fft2(X, workers=2)[0, 0].real)),
    bool(stats.ttest_ind(X[:30, 0], X[30:, 0]).pvalue < 0.01),
]""",
        "[[1.0, 1.0], [0, 1], 557, True]",
    ),
    "statsmodels_fits": (
        f"""{DATA}
import pandas as pd, statsmodels.api as sm, statsmodels.formula.api as smf
fit = smf.ols('a ~ b', pd.DataFrame(X, columns=list('abc'))).fit()
value = [
    round(float(fit.params['b']), 1), 'R-squared' in str(fit.summary()),
    len(sm.tsa.ARIMA(X[:, 0], order=(1, 0, 0)).fit().forecast(2)),
]""",
        "[0.9, True, 2]",
    ),
    "xgboost_threads": (
        f"""{DATA}
import xgboost
from threadpoolctl import threadpool_limits
with threadpool_limits(8):
    models = [xgboost.XGBClassifier(n_estimators=5, n_jobs=n_jobs) for n_jobs in (-1, 80)]
    value = [model.fit(X, y).score(X, y) for model in models]
value.append(len(xgboost.cv({{'nthread': 4}}, xgboost.DMatrix(X, y), 3)))""",
        "[1.0, 1.0, 3]",
    ),
}
TORCH_CELLS = {
    "data_loader": (
        """
import torch
from torch.utils.data import DataLoader, IterableDataset, get_worker_info
class Noisy:
    def __len__(self): return 6
    def __getitem__(self, index):
        draws = random.randrange(9), np.random.randint(9), torch.randint(9, ())
        return torch.tensor([index, *draws])
class Shards(IterableDataset):
    def __iter__(self): return iter(range(self.start, 5, get_worker_info().num_workers))
def set_start(index): get_worker_info().dataset.start = index
torch.manual_seed(0)
loader = DataLoader(Noisy(), 2, True, num_workers=2, persistent_workers=True)
value = [
    [int(batch.sum()) for _ in range(2) for batch in loader], int(torch.randint(99, ())),
    [b.tolist() for b in DataLoader(Shards(), 2, num_workers=2, worker_init_fn=set_start)],
]""",
        "[[24, 33, 20, 29, 27, 37], 70, [[0, 2], [1, 3], [4]]]",
    ),
}
