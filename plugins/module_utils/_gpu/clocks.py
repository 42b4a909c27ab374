"""The script that turns persistence mode on and lets any user set clocks.

Its arguments are where the node's root is mounted, and a file for what the driver refused. It runs the node's own
nvidia-smi, which alone fits the driver. Both permission switches are optional: NVIDIA has deprecated application
clocks, and few GPUs have auto boost. nvidia-smi may say so and still exit with 0, so its words count too.
"""

SCRIPT = """\
node=$1 refusals=$2
smi() { LD_LIBRARY_PATH=$libraries chroot "$root" "$program" "$@" 2>&1; }
find_driver() {
  for root in "$node/run/nvidia/driver" "$node"; do
    for prefix in /home/kubernetes/bin/nvidia /usr /usr/local; do
      program=$prefix/bin/nvidia-smi libraries=$prefix/lib64
      if [ -e "$root$program" ] || [ -L "$root$program" ]; then smi --list-gpus && return; fi
    done
  done
  return 1
}
until find_driver; do echo "Waiting for a working nvidia-smi on the node"; sleep 5; done
smi --persistence-mode=1 || exit 1
for switch in --applications-clocks-permission --auto-boost-permission; do
  said=$(smi "$switch=UNRESTRICTED") || said="Failed: $said"
  echo "$said"
  case $said in
    Failed:* | *[Dd]eprecated* | *[Nn]"ot "[Ss]upported* | *[Uu]nsupported*) echo "$switch" >> "$refusals" ;;
  esac
done
"""
ESSENTIAL_SWITCH = "--applications-clocks-permission"
