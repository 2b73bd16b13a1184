-- Sends the requests in a file in turn, and prints the results as JSON.
-- The file holds whole HTTP requests, each ended by a form feed.
local threads, requests, sent = {}, {}, 0
statuses = {}

function setup(thread) threads[#threads + 1] = thread end

function init(args)
  for text in io.open(args[1], 'rb'):read('*a'):gmatch('[^\f]+') do requests[#requests + 1] = text end
end

function request()
  sent = sent + 1
  return requests[(sent - 1) % #requests + 1]
end

function response(status) statuses[status] = (statuses[status] or 0) + 1 end

function done(summary, latency)
  local counts, errors = {}, summary.errors
  for status, count in pairs(threads[1]:get('statuses')) do
    counts[#counts + 1] = string.format('"%d":%d', status, count)
  end
  print(string.format('{"us":%d,"p99_us":%d,"broken":%d,"statuses":{%s}}', summary.duration,
    latency:percentile(99), errors.connect + errors.read + errors.write + errors.timeout, table.concat(counts, ',')))
end
