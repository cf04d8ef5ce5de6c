model_type: llama
  hidden_size: [4096
