# A strict legacy server that starts in a millisecond, so that it can be killed a thousand times.
# It has a child, and writes down every call that it runs. The id is the first member of each request.
sleep 600 </dev/null >/dev/null 2>&1 &
echo "$$ $!" >>pids
while read -r line; do
  id=${line#*'"id":'}
  id=${id%%,*}
  case $line in
    *'"initialize"'*) result='{"protocolVersion":"2025-11-25","capabilities":{"tools":{}}}' ;;
    *'"notifications/initialized"'*) ready=1; continue ;;
    *'"notifications/'*) continue ;;
    *'"tools/call"'*) echo "$id" >>ran; result="{\"pid\":$$,\"ready\":${ready:-0}}" ;;
    *) result="{\"tools\":[],\"ready\":${ready:-0}}" ;;
  esac
  # In two writes, so that a kill can fall inside a line.
  printf '{"jsonrpc":"2.0","id":%s,' "$id"
  printf '"result":%s}\n' "$result"
done
