// Lets a test do what a chat does, through VS Code's public API: start servers, list their tools and call one.
const { createServer } = require('node:http');
const { json } = require('node:stream/consumers');
const vscode = require('vscode');

const ACTIONS = {
  pid: () => process.pid,
  // It does not wait: the command that starts a server may never resolve if that server fails.
  command: (...args) => void vscode.commands.executeCommand(...args),
  tools: () => vscode.lm.tools.map(({ name }) => name).filter((name) => name.startsWith('mcp_')),
  call: async (tool) => (await vscode.lm.invokeTool(tool, { input: {} })).content[0].value,
};

exports.activate = () => {
  createServer(async (request, response) => {
    const [action, ...args] = await json(request);
    try {
      response.end(JSON.stringify({ result: await ACTIONS[action](...args) }));
    } catch (error) {
      response.end(JSON.stringify({ error: String(error) }));
    }
  }).listen(Number(process.env.DRIVER_PORT), '127.0.0.1');
};
