local HEADER_SUFFIXES = { 'cuh', 'h', 'hh', 'hpp', 'hxx', 'inl', 'inc' }

---@type vim.lsp.Config
return {
  cmd = { 'cudalint', 'server' },
  filetypes = { 'cuda', 'cpp', 'c' },
  -- Of C and C++ files, only headers may hold kernels.
  root_dir = function(buffer, attach)
    local name = vim.api.nvim_buf_get_name(buffer)
    local is_header = vim.list_contains(HEADER_SUFFIXES, vim.fn.fnamemodify(name, ':e'))
    if name ~= '' and (is_header or vim.bo[buffer].filetype == 'cuda') then
      attach(vim.fs.root(buffer, '.git') or vim.fs.root(buffer, 'cudalint.toml'))
    end
  end,
}
