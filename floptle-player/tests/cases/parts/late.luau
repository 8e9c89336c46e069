local action
function start(_, given) action = given end
function lateUpdate(node) action() node:destroy() end
