"""Training one network. Each epoch leaves a checkpoint in the item cache, so a killed run resumes."""

import io
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor

from vidlens.compute.device import pick_device
from vidlens.console import say
from vidlens.errors import VidlensError
from vidlens.methods.pca.head import Head
from vidlens.methods.pca.labelled import Labelled
from vidlens.methods.pca.loader import Item, Loader
from vidlens.methods.pca.probe import probe
from vidlens.methods.pca.processes import run_in_processes
from vidlens.store.cache import ItemCache, as_array, fingerprint
from vidlens.store.code import code_digest

CLEAR = 1.645  # standard errors: one time in twenty


@dataclass(frozen=True)
class Trained:
    """The epoch that did best on the validation clips. Epoch 0 is the probe."""

    epoch: int
    weights: dict[str, Tensor]
    held_out: dict[str, Tensor]  # a training clip's logits, by name, from weights that never saw its group
    threshold: float | None  # for multi-label data
    curve: list[dict[str, float | None]]  # epoch, train_loss, validation_loss and validation_score


@dataclass(frozen=True)
class Job:
    title: str
    loader: Loader
    training: Labelled
    validation: Labelled

    @classmethod
    def of(cls, title: str, loader: Loader, clips: Labelled) -> "Job":
        return cls(
            title, loader, *clips.hold_out(loader.params.training.validation, loader.params.training.seed)
        )

    @property
    def key(self) -> str:
        params = self.loader.params.model_dump(include={"adapter", "training", "keep"})
        clips = [
            [self.loader.key(part.names), part.names, part.targets.tolist(), part.groups.tolist()]
            for part in (self.training, self.validation)
        ]
        return fingerprint(
            [code_digest(train), params, clips, self.training.classes, self.training.objective.multi_label]
        )

    def first_head(self) -> Head:
        """Runs the frozen pass. Starting from a probe, fine-tuning distorts the pretrained features less."""
        self.loader.features(self.validation.names, range(1))
        features = self.loader.features(self.training.names, self.loader.views)
        return probe(self.loader, features, self.training).head

    def read_checkpoint(self) -> dict[str, Any] | None:
        item = ItemCache("checkpoints").get(self.key)
        return None if item is None else torch.load(io.BytesIO(item["state"].data), "cpu", weights_only=True)

    def write_checkpoint(self, state: dict[str, Any]) -> None:
        torch.save(state, data := io.BytesIO())
        ItemCache("checkpoints").put(self.key, {"state": as_array(data.getvalue())})


def train(title: str, loader: Loader, clips: Labelled) -> Trained:
    """Train on some of the clips, all of which must be readable, and validate on the others."""
    job = Job.of(title, loader, clips)
    while (saved := job.read_checkpoint()) is None or "optimiser" in saved:
        run_in_processes(_fit, loader.params.training.processes, loader.compute.device, job, job.first_head())
    trained = Trained(**saved)
    if trained.epoch:
        return trained
    # Nothing has been chosen on the validation clips, so the probe may learn from them too.
    head, held_out = probe(loader, loader.features(clips.names, loader.views), clips)
    if not held_out:
        return trained
    scores = clips.objective.scores(torch.stack(list(held_out.values())))
    threshold = clips.objective.best_threshold(scores, clips.only(held_out).targets)
    return Trained(0, trained.weights | head.state_dict(prefix="head."), held_out, threshold, trained.curve)


def _fit(job: Job, head: Head) -> None:
    Trainer(job, head).fit()


def clearly_gains(gains: Tensor, groups: np.ndarray) -> bool:
    """Whether the clips' gains add up to more than chance would give, which takes three groups or more."""
    by_group = np.bincount(groups, gains.numpy())
    return bool(by_group.sum() > CLEAR * np.linalg.norm(by_group))


def rate(step: int, warmup: float, steps: int) -> float:
    """The share of the learning rate at a step: linear warm-up, then cosine decay."""
    if step < warmup:
        return min(1, (step + 1) / warmup)
    return (1 + math.cos(math.pi * (step - warmup) / (steps - warmup))) / 2


class Trainer:
    """One process's part of a job."""

    def __init__(self, job: Job, head: Head) -> None:
        from accelerate import Accelerator

        self.job, self.loader, self.params = job, job.loader, job.loader.params.training
        self.accelerator = Accelerator(device_placement=False, mixed_precision="no")  # see Loader.autocast
        self.device = pick_device(job.loader.compute.device)
        torch.manual_seed(self.params.seed)
        self.network = network = job.loader.network(head, self.device)
        sample = job.training.names[:: math.ceil(len(job.training.names) / 64)]
        network.standardise(job.loader.batches(network, [[(name, 0)] for name in sample]))
        self.parallel = self.accelerator.prepare_model(network)
        rates = {"backbone": self.params.lr, "head": self.params.head_lr}
        groups: dict[tuple[float, bool], list[Tensor]] = {}
        for name, weight in network.named_parameters():
            if weight.requires_grad:
                lr = rates.get(name.partition(".")[0], self.params.adapter_lr)
                groups.setdefault((lr, weight.ndim > 1), []).append(weight)
        self.optimiser = torch.optim.AdamW(
            [
                {"params": weights, "peak_lr": lr, "weight_decay": self.params.weight_decay * is_matrix}
                for (lr, is_matrix), weights in groups.items()
            ],
            fused=True,
        )
        self.scaler = torch.GradScaler(
            self.device.type, enabled=job.loader.frozen.backbone.precision == "fp16"
        )

    def fit(self) -> None:
        curve: list[dict[str, Any]] = []
        if saved := self.job.read_checkpoint():
            if "optimiser" not in saved:  # another run that shares the cache has finished it
                return
            self.network.load_trained(saved.pop("latest"), "a checkpoint")
            self.optimiser.load_state_dict(saved.pop("optimiser"))
            self.scaler.load_state_dict(saved.pop("scaler"))
            curve = saved["curve"]
        best, clips = saved or {"curve": curve}, self.job.validation
        objective, targets = clips.objective, torch.from_numpy(clips.targets)
        self.accelerator.wait_for_everyone()  # none writes a checkpoint before all have read
        for epoch in range(len(curve), self.params.epochs + 1):  # epoch 0 is the probe
            train_loss = self.run_epoch(epoch) if epoch else None
            logits = self.validate()
            losses, scores = objective.loss(logits, targets), objective.scores(logits.nan_to_num())
            loss, score = float(losses.mean()), objective.quality(scores, clips.targets)
            if not math.isfinite(loss):
                raise VidlensError(f"{self.job.title} diverged in epoch {epoch}. Lower pca.training's rates.")
            weights = self.network.trained_weights()
            if not epoch or self._improves(best, score, losses):
                best |= {
                    "epoch": epoch,
                    "weights": weights,
                    "held_out": dict(zip(clips.names, logits, strict=True)),
                    "threshold": objective.best_threshold(scores, clips.targets),
                }
            curve.append(
                {"epoch": epoch, "train_loss": train_loss, "validation_loss": loss, "validation_score": score}
            )
            if self.accelerator.is_main_process:
                state = {
                    "latest": weights,
                    "optimiser": self.optimiser.state_dict(),
                    "scaler": self.scaler.state_dict(),
                }
                self.job.write_checkpoint(best | state if epoch < self.params.epochs else best)
                say(f"{self.job.title}: epoch {epoch}, validation score {score:.1f}, loss {loss:.3f}")

    def _improves(self, best: dict[str, Any], score: float, losses: Tensor) -> bool:
        """The probe gives way only to a clear gain: on few scenes, some epoch is always lucky."""
        clips, row = self.job.validation, best["curve"][best["epoch"]]
        if best["epoch"] or self.loader.params.keep == "adapted":
            return (score, -float(losses.mean())) > (row["validation_score"], -row["validation_loss"])
        before = clips.objective.loss(
            torch.stack([*best["held_out"].values()]), torch.from_numpy(clips.targets)
        )
        return score > row["validation_score"] and clearly_gains(before - losses, clips.groups)

    def run_epoch(self, epoch: int) -> float:
        """The mean training loss. All randomness follows from the seed and the epoch, which starts at 1."""
        params, clips = self.params, self.job.training
        rank, processes = self.accelerator.process_index, self.accelerator.num_processes
        random = np.random.default_rng([params.seed, epoch])
        torch.manual_seed(int(random.integers(1 << 32)) + rank)
        if self.loader.cached:
            views = random.choice(self.loader.views, len(clips.names))
        else:
            views = random.integers(1, 1 << 32, len(clips.names)) * bool(params.augment)
        steps = np.array_split(random.permutation(len(views)), math.ceil(len(views) / params.batch_size))
        # Every process must make as many passes, so a step is filled up with its own first clips.
        shares = [np.resize(step, (math.ceil(len(step) / processes), processes))[:, rank] for step in steps]
        passes = [np.array_split(share, math.ceil(len(share) / params.clips_per_pass)) for share in shares]
        items: list[Sequence[Item]] = [
            [(clips.names[row], int(views[row])) for row in rows] for step in passes for rows in step
        ]
        batches, total = self.loader.batches(self.network, items), torch.zeros((), device=self.device)
        for number, (share, step) in enumerate(zip(shares, passes, strict=True)):
            for rows in step:
                with self.loader.autocast(self.device):
                    logits = self.parallel(next(batches), params.dropout)
                targets = torch.from_numpy(clips.targets[rows]).to(self.device)
                loss = clips.objective.loss(logits, targets).sum() / len(share)
                self.accelerator.backward(self.scaler.scale(loss))
                total += loss.detach()
            step_number = (epoch - 1) * len(steps) + number
            self._step(rate(step_number, params.warmup_epochs * len(steps), params.epochs * len(steps)))
        return float(self.accelerator.reduce(total, "mean")) / len(steps)

    def _step(self, share: float) -> None:
        for group in self.optimiser.param_groups:
            group["lr"] = group["peak_lr"] * share
        self.scaler.step(self.optimiser)
        self.scaler.update()
        self.optimiser.zero_grad()

    def validate(self) -> Tensor:
        """The validation clips' logits, from all the processes."""
        from accelerate.utils import gather_object

        clips, accelerator = self.job.validation, self.accelerator
        shares = np.array_split(np.arange(len(clips.names)), accelerator.num_processes)
        names = [clips.names[row] for row in shares[accelerator.process_index]]
        return torch.cat(gather_object([self.loader.logits(self.network, names, self.params.clips_per_pass)]))
