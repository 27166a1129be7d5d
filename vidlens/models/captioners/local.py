"""Captions from SmolVLM2, VideoChat-R1 or another transformers model that takes video."""

from vidlens.models.language.local import LocalModel
from vidlens.video.decode import Frames

TICKS_PER_SECOND = 1000


class LocalCaptioner(LocalModel):
    default_source = "HuggingFaceTB/SmolVLM2-256M-Video-Instruct"
    default_tokens = 32
    preface = ""  # it is shown a video, and needs no word on that
    auto_classes = ("AutoProcessor", "AutoModelForImageTextToText")

    def caption(self, question: str, frames: Frames) -> str:
        processor, _ = self.load()
        # Processors take a frame's time as its index over the rate, and our frames are sampled by time.
        timing = {
            "fps": TICKS_PER_SECOND,
            "duration": frames.duration_seconds,
            "total_num_frames": max(1, round(frames.duration_seconds * TICKS_PER_SECOND)),
            "frames_indices": [round(second * TICKS_PER_SECOND) for second in frames.seconds.tolist()],
        }
        content = [{"type": "video", "video": frames.pixels}, {"type": "text", "text": question}]
        inputs = processor.apply_chat_template(
            [{"role": "user", "content": content}],
            add_generation_prompt=True,
            tokenize=True,
            return_dict=True,
            return_tensors="pt",
            processor_kwargs={"do_sample_frames": False, "video_metadata": [timing]},
        )
        return self.likeliest_reply(inputs)
