-- The console explains a fault from the source, which an export lacks. A listener hears neither.
app.onError(function(message, file, line)
    assert(`{file}:{line}: {message}` == "listener.luau:8: attempt to index nil with 'x'")
    app.quit()
end)

function update(node)
    return node.postion.x -- error: did you mean `pos`
end
