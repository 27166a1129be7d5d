# Edit a value, then run `dvc repro`: only the stages that read it run again.
# Paths start from this folder. .none stands for no path, since DVC cannot take null there.

method: testv                   # auto learns from names and any labels; testv and zero-shot read names only; pca needs labels

dataset:                        # The videos and their labels.
  videos: data/demo             # a folder of videos, flat or with one folder per class
  annotations: .none            # a CSV of video,label,split or a benchmark's list files
  labels_file: .none            # the candidate class names, one a line
  format: auto                  # of the annotations: auto, csv, activitynet, arid, hmdb51, kinetics600, qvpipe, tinyvirat or ucf101
  splits: []                    # which of a benchmark's splits to run, such as [1]; empty runs all that have files
  test_share: 0.2               # held out for testing, in whole groups, when pca gets no train/test division
  seed: 0                       # picks the groups that are held out

prompts:                        # Descriptions of each class.
  source: templates             # templates, file, openai (any compatible server) or local (a transformers model)
  file: .none                   # your own descriptions, as YAML or JSON; with any source, they win for the classes that they name
  per_class: 15                 # M, the descriptions that a language model writes for a class; 1 is the single-prompt baseline
  json_schema: false            # send response_format, which holds a weak model to JSON; not every server takes it
  language:                     # A model that answers in words, on this machine or behind an OpenAI-compatible server.
    model: null                 # its name on the server, or a Hugging Face name or folder; null is a current one at OpenAI, or a small local one
    base_url: null              # the server, such as http://127.0.0.1:11434/v1; null is $OPENAI_BASE_URL, or else OpenAI
    key_variable: OPENAI_API_KEY # the name of the environment variable that holds the server's key
    temperature: null           # null leaves it to the server; a local model uses it only to describe classes
    seed: null                  # another seed gives other replies; null sends none, since some servers refuse it
    max_tokens: null            # the longest reply; null leaves it to the server, and is short for a local model
    max_tokens_field: max_tokens # what the server calls that limit; OpenAI's reasoning models want max_completion_tokens
    timeout_seconds: 120.0      # how long to wait for one reply
    retries: 4                  # further tries after a time-out, a rate limit or an unusable reply
    concurrency: 8              # requests to the server at once

generate:                       # Text-to-video generation, for support.source: generated.
  generator: lavie              # cogvideox, lavie, ltx-video, modelscope or wan
  model: null                   # a Hugging Face name or a folder (for lavie, Stable Diffusion's); null is the generator's usual model
  checkpoint: YaohuiW/LaVie     # for lavie: the file lavie_base.pt, or a Hugging Face name or folder that holds it
  prompts_per_class: 5          # m: the first m descriptions of a class are used; 1 is the single-prompt baseline
  clips_per_prompt: 4           # n: clips made from each description; raising m or n makes only the new clips
  seed: 0                       # each clip's own seed derives from this
  frames: null                  # frames in a clip; null, here and below, is the generator's own setting
  height: null                  # in pixels
  width: null                   # in pixels
  steps: null                   # denoising steps
  guidance: null                # classifier-free guidance scale
  precision: auto               # fp32, bf16, fp16, or auto for what suits the generator on this hardware

enhance:                        # Enhancement of the sampled frames, for any method.
  steps: []                     # applied in order: gamma, realbasicvsr, basicsr, sam
  long_side: 640                # larger frames shrink to this; super-resolution enlarges only frames of up to half of it
  gamma: 1.8                    # brightness becomes x^(1/gamma); auto picks for each clip the gamma that brings it to mid-grey
  realbasicvsr_checkpoint: null # the path of mmagic's RealBasicVSR checkpoint
  basicsr_checkpoint: null      # the path of a BasicVSR or ESRGAN checkpoint for basicsr
  sam_model: facebook/sam-vit-base # a Hugging Face name (name@revision pins it), a folder, or the path of Meta's .pth
  sam_points: 8                 # SAM is prompted with a grid of this many points a side
  sam_quality: 0.85             # least predicted IoU and stability of a mask; Meta's 0.88 and 0.95 reject most in blurred video
  sam_opacity: 0.35             # of the masks' colours; 1 hides the frame under them
  precision: auto               # of the networks; auto is fp16 on a GPU, bf16 on a CPU that has it, else fp32

features:                       # The vision-language encoder and the frames that it sees.
  encoder: siglip2              # bike, blip, clip, siglip, siglip2 or vifi-clip; vjepa2 reads no text, and serves only vidlens.embed
  model: null                   # a Hugging Face name (name@revision pins it) or a folder; null is the encoder's usual model
  checkpoint: null              # the weights file of bike or vifi-clip
  precision: auto               # fp32, bf16, fp16, int8, or auto for the fastest sound one on this hardware
  frames: 8                     # frames sampled from a video, evenly in time
  exact_frames: false           # true takes the very middle of each span; false takes a frame of it that is cheaper to decode
  stop_margin: 2.0              # encode no more frames once the best class leads by this many logits; less will do after more frames, and over a class with a similar text; null encodes them all
  class_text: prompts           # what stands for a class in scoring: its prompts, or its name in the templates, as in the paper

motion:                         # The encoder of motion for the method auto. It is downloaded and run only when there are examples.
  encoder: vjepa2               # vjepa2, or none to learn from names and looks alone
  model: null                   # a Hugging Face name (name@revision pins it) or a folder; null is the encoder's usual model
  precision: auto               # fp32, bf16, fp16, int8, or auto for the fastest sound one on this hardware
  frames: 16                    # frames that it sees together, evenly in time

support:                        # The clips that auto and testv learn from, besides any training labels.
  source: retrieved             # retrieved from the unlabelled videos, generated from the prompts, or the folder alone
  folder: .none                 # labelled examples, one folder per class; they join a retrieved or generated set
  pool: train                   # where a data set has training videos, retrieve from those alone, or from all its videos
  max_clips: 4096               # retrieve from an even sample of at most this many videos
  per_class: 12                 # testv retrieves at most this many for a class

auto:                           # What auto reads, and a target for a class that must not be missed. Its examples set all else.
  blocks: null                  # the feature blocks to learn from besides looks, such as [rhythm, motion]; null is all but rhythm
  recall_class: null            # this class is chosen from the threshold that gives the recall below; null takes the best class
  recall: 0.9                   # the share of that class's videos to find, as estimated on held-out examples

testv:                          # TeST-V's scoring rule and erosion.
  logits: tip-x                 # tip-x, tip-adapter, or kl for Eq. 3 alone
  alpha: 20.0                   # weight of Tip-Adapter's term
  beta: 5.5                     # sharpness of Tip-Adapter's term
  gamma: 10.0                   # weight of TIP-X's KL term
  tau: 0.5                      # temperature of the KL term, on raw cosines
  weights: both                 # which weights erosion tunes: both, video, frame, or none for no erosion
  screen: 100.0                 # a support clip gets the weight 0 if another class is this many times as likely; null, as in the paper, leaves the weights to tuning
  close_margin: 0.5             # erode only for videos whose best class leads by fewer logits than this; null erodes for all
  views: 4                      # the clean view and the augmented ones; the paper has 32
  confident_share: 0.1          # share of the views, those of lowest entropy, that erosion tunes on; at least two
  scales: [8, 6, 4]             # frames kept in each phase of tuning, where the largest number stands for all frames
  steps: [4, 3, 3]              # optimiser steps in each phase
  sampling: top                 # a phase keeps the frames of top weight, or random ones
  lr: 0.001                     # AdamW's learning rate
  unknown_below: 0.0            # for any method but pca, a video whose score is lower gets the label "unknown"; 0.5 suits most uses, and 0 labels every video

percept:                        # PCA's Percept model, which sees the enhanced clips.
  mode: encoder                 # encoder is features.encoder, with the blocks below; frozen is the backbone with a new head; finetuned trains the backbone as pca.training says, once a fold and once more
  blocks: null                  # the feature blocks that the mode encoder hands the head; null is all but looks and motion
  folds: 5                      # a training clip is scored by a model that saw only the other folds

caption:                        # PCA's Chat step: a text for each video.
  threshold: 0.4                # labels that Percept scores this high become the text; a video with none is captioned
  template: A video of {label}. # turns a label into a sentence
  explanations: .none           # a YAML or JSON file that maps classes to explanations, which replace the template
  captioner:                    # describes the videos below the threshold
    model: null                 # its name on the server, or a Hugging Face name or folder; null is a current one at OpenAI, or a small local one
    base_url: null              # the server, such as http://127.0.0.1:11434/v1; null is $OPENAI_BASE_URL, or else OpenAI
    key_variable: OPENAI_API_KEY # the name of the environment variable that holds the server's key
    temperature: null           # null leaves it to the server; a local model uses it only to describe classes
    seed: null                  # another seed gives other replies; null sends none, since some servers refuse it
    max_tokens: null            # the longest reply; null leaves it to the server, and is short for a local model
    max_tokens_field: max_tokens # what the server calls that limit; OpenAI's reasoning models want max_completion_tokens
    timeout_seconds: 120.0      # how long to wait for one reply
    retries: 4                  # further tries after a time-out, a rate limit or an unusable reply
    concurrency: 8              # requests to the server at once
    backend: local              # local (a transformers model) or openai (any compatible server)
    frames: 2                   # frames that it sees, evenly in time
    question: Describe what happens in this video in one sentence. # what it is asked
  language:                     # merges the explanations of several labels
    model: null                 # its name on the server, or a Hugging Face name or folder; null is a current one at OpenAI, or a small local one
    base_url: null              # the server, such as http://127.0.0.1:11434/v1; null is $OPENAI_BASE_URL, or else OpenAI
    key_variable: OPENAI_API_KEY # the name of the environment variable that holds the server's key
    temperature: null           # null leaves it to the server; a local model uses it only to describe classes
    seed: null                  # another seed gives other replies; null sends none, since some servers refuse it
    max_tokens: null            # the longest reply; null leaves it to the server, and is short for a local model
    max_tokens_field: max_tokens # what the server calls that limit; OpenAI's reasoning models want max_completion_tokens
    timeout_seconds: 120.0      # how long to wait for one reply
    retries: 4                  # further tries after a time-out, a rate limit or an unusable reply
    concurrency: 8              # requests to the server at once
    backend: local              # local (a transformers model) or openai (any compatible server)

text:                           # The encoder of PCA's text knowledge.
  model: google-bert/bert-base-uncased # a BERT model: a Hugging Face name (name@revision pins it) or a folder
  max_tokens: 64                # longer text is cut

pca:                            # PCA's backbone, adapters and training.
  input: original               # the clips that the backbone sees; its visual knowledge always comes from the enhanced ones
  keep: better                  # better keeps knowledge, and training beyond the probe, only where validation shows a gain; adapted always keeps the adapted network's best epoch, as in the paper
  backbone:                     # The video network, and the part of it that trains.
    name: auto                  # vjepa2, clip-3d or clip-vit (both on CLIP or SigLIP weights), r2plus1d, timesformer or uniformer; auto is what the model below holds, and vjepa2 if that is null
    model: null                 # a Hugging Face name or a folder (null is the usual one); for r2plus1d and uniformer, a weights file
    frames: null                # frames that it sees; null is 16 for vjepa2, and features.frames for the others
    side: 160                   # pixels a side for vjepa2, whose cost grows with the area; the others have a size of their own
    mode: cached                # cached runs the lower blocks once and trains the rest; full fine-tunes them all
    trained_blocks: 0           # the last blocks, which train in the cached mode
    merge: 2                    # cached clip-3d and clip-vit average squares of this many patches a side before the trained blocks
    head: temporal              # temporal also reads change and motion; mean, as in the paper, only the average frame
    precision: auto             # fp32, bf16, fp16, or auto for the fastest sound one; trained weights stay in fp32
  adapter:                      # The modules that fuse knowledge into the backbone.
    knowledge: visual           # visual, text, both or none; text runs the Chat step
    structure: adapt            # adapt, res-prompt, res-cross or addition: the paper's Figure 5 d, c, b and a
    blocks: 1                   # the last blocks, which an adapter follows; text enters after the very last
    prompts: 16                 # learned prompts that summarise the knowledge
    width: 128                  # channels inside an adapter, shared among its 8 attention heads
    weight: 1.0                 # scales what an adapter adds to the backbone; the paper's 0.05 needs thousands of steps
  training:                     # AdamW with warm-up and cosine decay.
    epochs: 6                   # the one that does best on the validation clips is kept
    warmup_epochs: 1.0          # the learning rates rise linearly for this long
    batch_size: 8               # clips in an optimiser step, over all processes
    clips_per_pass: 8           # clips that a process holds at once; lower it if memory runs out
    lr: 1e-05                   # learning rate of the backbone
    adapter_lr: 0.0002          # learning rate of the adapters; much higher, and on a small set they learn the scenes
    head_lr: 0.001              # learning rate of the head, which starts as a linear probe of the frozen backbone
    weight_decay: 0.01          # AdamW's, on weight matrices only
    dropout: 0.5                # in the head
    loss: auto                  # cross-entropy, asymmetric or soft-margin; auto is soft-margin for multi-label data, else the first
    augment: [crop]             # any of crop, flip, jitter and grayscale; the same for every frame of a clip
    views: 0                    # fixed augmentations of each training clip in the cached mode; the full mode draws new ones
    validation: 0.2             # share of the training clips, in whole groups, that picks the epoch and the multi-label threshold
    seed: 0                     # for the validation clips, the new weights and the order of the clips
    processes: 1                # one for each GPU to train on

report:                         # Metrics and the HTML page.
  thumbnails: 24                # the most videos in a gallery of the page; 0 keeps every frame of your videos out of it
  queue: 30                     # videos that the page asks you to label, each with a preview; twice as many moments

compute:                        # Where the work runs. Nothing here changes a result or reruns a stage.
  device: auto                  # auto, cpu, cuda or cuda:N; auto takes CUDA when it is there
  workers: null                 # processes that decode videos; null is one a core, up to 32
  batch_size: null              # frames the encoder takes at once; null suits the device; halved whenever memory runs out
  scheduler: null               # address of a Dask scheduler, such as tcp://127.0.0.1:8786; null runs in this process
