# The only definition of the graph. A stage that the settings do not need exits at once (stages/gates.py).
# The slash after a ${path} makes DVC report a null there as a missing file "None", where it would crash.
stages:
  # Stands for the code, the weights and linked folders among the deps of the others (stages/watch.py).
  watch:
    cmd: sh stages/run.sh watch
    always_changed: true
    outs: [data/watch]

  index:
    cmd: sh stages/run.sh index
    deps:
      - data/watch/index
      - ${dataset.videos}/
      - ${dataset.annotations}/
      - ${dataset.labels_file}/
    params: [method, dataset]
    outs: [data/index, data/truth.parquet]

  prompts:
    cmd: sh stages/run.sh prompts
    deps:
      - data/watch/prompts
      - data/index
      - ${prompts.file}/
    params: [method, prompts]
    outs: [data/prompts]

  generate:
    cmd: sh stages/run.sh generate
    deps:
      - data/watch/generate
      - data/prompts
    params: [method, generate, support.source]
    outs: [data/generate]

  enhance:
    cmd: sh stages/run.sh enhance
    deps:
      - data/watch/enhance
      - data/index
    params: [enhance, features.frames]
    outs: [data/enhance]

  features:
    cmd: sh stages/run.sh features
    deps:
      - data/watch/features
      - data/index
      - data/prompts
      - data/generate
      - data/enhance
    params: [method, features, enhance, support.source, support.pool]
    outs: [data/features]

  support:
    cmd: sh stages/run.sh support
    deps:
      - data/watch/support
      - data/index
      - data/enhance
      - data/features
      - ${support.folder}/
    params: [method, support, features, motion, auto.blocks, enhance]
    outs: [data/support]

  percept:
    cmd: sh stages/run.sh percept
    deps:
      - data/watch/percept
      - data/index
      - data/enhance
      - ${caption.explanations}/
    params:
      - method
      - percept
      - enhance
      - features
      - motion
      - caption.explanations
      - pca.keep
      - pca.backbone
      - pca.adapter.knowledge
      - pca.adapter.blocks
      - pca.training
    outs: [data/percept]

  caption:
    cmd: sh stages/run.sh caption
    deps:
      - data/watch/caption
      - data/index
      - data/percept
      - ${caption.explanations}/
    params: [method, caption, pca.adapter.knowledge, pca.adapter.blocks]
    outs: [data/caption]

  text:
    cmd: sh stages/run.sh text
    deps:
      - data/watch/text
      - data/index
      - data/caption
    params: [method, text, pca.adapter.knowledge, pca.adapter.blocks]
    outs: [data/text]

  classify:
    cmd: sh stages/run.sh classify
    deps:
      - data/watch/classify
      - data/index
      - data/enhance
      - data/features
      - data/support
      - data/percept
      - data/caption
      - data/text
      - ${support.folder}/
      - ${caption.explanations}/
    params: [method, enhance, features, motion, support, auto, testv, percept, caption, text, pca]
    outs: [data/classify, results/predictions.parquet, results/model]
    plots:
      - results/curves.csv: {x: epoch, y: validation_score}

  report:
    cmd: sh stages/run.sh report
    deps:
      - data/watch/report
      - data/index
      - data/truth.parquet
      - data/generate
      - data/enhance
      - data/features
      - data/support
      - data/percept
      - data/caption
      - data/classify
    params: [method, report]
    outs: [results/report.html]
    metrics: [results/metrics.json]
    plots:
      - results/per_class.csv: {template: bar_horizontal, x: recall, y: class}
      - results/confusion.csv: {template: confusion, x: predicted, y: actual}
