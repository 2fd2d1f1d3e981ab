// Runs the unmodified reference PDS, with a PLC directory in memory. Takes its
// settings as one JSON argument, prints its URL, and ends when stdin does.
import { randomBytes } from 'node:crypto'
import { once } from 'node:events'
import { createServer } from 'node:net'
import { join } from 'node:path'
import { PDS, envToCfg, envToSecrets } from '@atproto/pds'
import plc from '@did-plc/server'

process.stdin.on('end', () => process.exit()).resume()

/** Binds a free loopback port, as the PDS must know its port before it listens. */
async function reserve() {
  const socket = createServer().listen(0, '127.0.0.1')
  await once(socket, 'listening')
  return { socket, port: socket.address().port }
}

/**
 * Starts a service on a reserved socket. Left alone, it binds every interface.
 * @param {{app: {listen: Function}, start: () => Promise<unknown>}} service
 * @param {import('node:net').Server} socket
 */
function startOn(service, socket) {
  service.app.listen = service.app.listen.bind(service.app, socket, undefined, undefined)
  return service.start()
}

const settings = JSON.parse(process.argv[1])
const [directory, server] = [await reserve(), await reserve()]
await startOn(plc.PlcServer.create({ db: plc.Database.mock() }), directory.socket)

const env = {
  ...settings,
  hostname: 'localhost',
  port: server.port,
  devMode: true, // permits a directory on plain http
  didPlcUrl: `http://localhost:${directory.port}`, // its resolver refuses an IP address
  blobstoreDiskLocation: join(settings.dataDirectory, 'blobs'),
  plcRotationKeyK256PrivateKeyHex: randomBytes(32).toString('hex'),
}
await startOn(await PDS.create(envToCfg(env), envToSecrets(env)), server.socket)
console.log(`http://127.0.0.1:${server.port}`)
